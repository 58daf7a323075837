#include <chrono>
#include <memory>

#include "cli/commands.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"

namespace shapejit::cli {
namespace {

struct FitArguments {
  std::string train;
  std::string output;
  bool json = false;
  FitFlags fit;
  ReadOptions read;
  EngineSettings engine;
};

int run_fit(const FitArguments& arguments) {
  const auto settings = arguments.fit.settings();
  Output output(arguments.output, inputs_of(arguments.train, arguments.read));
  if (output.is_standard_output() && arguments.json) {
    reject("the model and --json cannot both go to standard output");
  }
  const Engine engine = arguments.engine.make_engine();
  const Dataset train = read_dataset(arguments.train, arguments.engine.limited(arguments.read));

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
  if (!output.is_standard_output()) print(summary.text(arguments.json));
  return exit_success;
}

}  // namespace

Command fit_command() {
  const auto arguments = std::make_shared<FitArguments>();
  Command command{
      .name = "fit",
      .summary = "Fit a model and save it",
      .examples = {"shapejit fit train.ts -o model.sjm",
                   "shapejit fit log.csv -o model.sjm --layout long --window 30 --keep 100",
                   "shapejit fit prices.csv -o model.sjm --regression",
                   "shapejit fit train.ts -o model.sjm --method rdst --shapelet-lengths 7,9,11"},
      .run = [arguments] { return run_fit(*arguments); }};
  command.positional("TRAIN",
                     "A .ts, .arff, .npy, CSV or TSV file, or a folder; - is standard input",
                     arguments->train);
  command.option("-o,--output", "MODEL", "The model file to write", store(arguments->output))
      .required = true;
  add_json_flag(command, arguments->json);
  add_keep_flag(command, arguments->fit.keep);
  add_fit_flags(command, arguments->fit);
  add_read_flags(command, arguments->read);
  add_engine_flags(command, arguments->engine);
  return command;
}

}  // namespace shapejit::cli
