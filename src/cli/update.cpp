#include <fmt/ranges.h>

#include <chrono>

#include "cli/commands.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"

namespace shapejit::cli {

void update_command(CommandLine& line) {
  line.examples = {"shapejit fit train.ts -o model.sjm --updatable",
                   "shapejit update model.sjm more.ts -o better.sjm"};
  std::string old_path;
  std::string data;
  std::string path;
  line.positional("MODEL", "A model that was fitted with --updatable", old_path);
  line.positional("DATA", "More series with labels, also of new classes; - is standard input",
                  data);
  line.option("-o,--output", "NEW", "The model file to write", store(path), Need::required);
  JsonFlag json(line);
  RunFlags flags(line);
  line.parse();

  Output output(path, inputs_of(data, flags.read, old_path));
  if (output.is_standard_output() && json.is_given)
    reject("the model and --json cannot both go to standard output");
  const AnyModel old = AnyModel::load(old_path, flags.run.memory_limit);
  old.require_updatable();
  const Engine engine = flags.make_engine();
  ReadOptions read = old.reading(flags.read);
  read.to_predict->keeps_labels = true;
  const Dataset more = read_dataset(data, read);

  const auto start = std::chrono::steady_clock::now();
  const AnyModel model = old.update(engine, more);
  const std::chrono::duration<double> updating = std::chrono::steady_clock::now() - start;
  model.serialize([&](std::string_view bytes) { output.write(bytes); });
  output.commit();

  Summary summary;
  summary.add_data("Added", "n_added", more);
  summary.add_model(model);
  // A misspelled label becomes a class too, so they are shown.
  std::vector<std::string> added;
  const auto names = model.class_names();
  for (std::size_t i = 0; const std::size_t k : classes_among(old.class_names(), names)) {
    if (k == old.class_names().size()) added.push_back(names[i]);
    ++i;
  }
  if (!added.empty())
    summary.lines.push_back({"New classes", fmt::format("{}", fmt::join(added, ", "))});
  if (!names.empty()) summary.json["new_classes"] = added;
  summary.add_seconds("Update", "update_seconds", updating.count());
  summary.add_engine(engine);
  if (!output.is_standard_output()) json.print(summary.json, format_table(summary.lines));
}

}  // namespace shapejit::cli
