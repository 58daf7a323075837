#include <chrono>

#include "cli/commands.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"

namespace shapejit::cli {

void fit_command(CommandLine& line) {
  line.examples = {"shapejit fit train.ts -o model.sjm",
                   "shapejit fit log.csv -o model.sjm --layout long --window 30 --keep 100",
                   "shapejit fit prices.csv -o model.sjm --regression",
                   "shapejit fit train.ts -o model.sjm --method rdst --shapelet-lengths 7,9,11"};
  std::string data;
  std::string path;
  line.positional("TRAIN", "A .ts, .arff, .npy, CSV or TSV file, or a folder; - is standard input",
                  data);
  line.option("-o,--output", "MODEL", "The model file to write", store(path), Need::required);
  JsonFlag json(line);
  FitFlags fit(line);
  bool updatable = false;
  line.flag("--updatable", "Keep what 'shapejit update' needs, at a cost in time and size",
            updatable);
  RunFlags flags(line);
  line.parse();

  auto settings = fit.settings();
  settings.updatable = updatable;
  Output output(path, inputs_of(data, flags.read));
  if (output.is_standard_output() && json.is_given)
    reject("the model and --json cannot both go to standard output");
  const Engine engine = flags.make_engine();
  flags.read.has_targets = fit.regression;
  const Dataset train = read_dataset(data, flags.read);

  const auto start = std::chrono::steady_clock::now();
  const AnyModel model = AnyModel::fit(engine, train, settings);
  const std::chrono::duration<double> fitting = std::chrono::steady_clock::now() - start;
  model.serialize([&](std::string_view bytes) { output.write(bytes); });
  output.commit();

  Summary summary;
  summary.add_data("Train", "n_train", train);
  summary.add_reading(*train.schema);
  summary.add_model(model);
  summary.add_seconds("Fit", "fit_seconds", fitting.count());
  summary.add_engine(engine);
  if (!output.is_standard_output()) json.print(summary.json, format_table(summary.lines));
}

}  // namespace shapejit::cli
