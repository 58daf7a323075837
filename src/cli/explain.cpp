#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/csv.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/streaming.hpp"

namespace shapejit::cli {
namespace {

struct ExplainArguments : ModelArguments {
  std::string label;
  bool csv = false;
  bool json = false;
};

std::optional<std::size_t> output_of(const AnyModel& model, const std::string& label) {
  if (label.empty()) return std::nullopt;
  const auto names = model.class_names();
  if (names.empty()) reject("--label needs a classifier, but the model is a {}", model.kind());
  const std::size_t index = classes_among(names, {&label, 1})[0];
  if (index == names.size())
    reject("--label: '{}' is no class of the model; 'shapejit inspect' lists them", label);
  return index;
}

/// The last row, without a channel or a point, has the rest.
void write_rows(Output& output, const std::string& start, const Saliency& map) {
  for (std::size_t c = 0; c < map.points.rows(); ++c) {
    for (std::size_t t = 0; t < map.points.columns(); ++t)
      output.write(fmt::format("{},{},{},{}\n", start, c, t, map.points(c, t)));
  }
  output.write(fmt::format("{},,,{}\n", start, map.rest));
}

int run_explain(const ExplainArguments& arguments) {
  if (arguments.csv && arguments.json) reject("--csv and --json exclude each other");
  const AnyModel model = arguments.load();
  model.output_count();  // A transform is refused before anything is written.
  const auto wanted = output_of(model, arguments.label);
  const bool json = arguments.json || (!arguments.csv && has_extension(arguments.output, ".json"));
  Output output = arguments.open_output();
  output.write(json ? "[" : "series,label,channel,point,saliency\n");
  std::size_t count = 0;
  const auto explain_block = [&](const Engine& engine, SeriesBatch series) {
    for (const Saliency& map : model.saliency(engine, series, wanted)) {
      const std::string label = map.class_index ? model.class_names()[*map.class_index] : "";
      if (json) {
        Json item{{"label", map.class_index ? Json(label) : Json()},
                  {"score", map.score},
                  {"rest", map.rest}};
        for (std::size_t c = 0; c < map.points.rows(); ++c)
          item["saliency"].push_back(map.points.row(c));
        output.write((count > 0 ? ",\n  " : "\n  ") + json_text(item, false));
      } else {
        write_rows(output, fmt::format("{},{}", count, csv_cell(label)), map);
      }
      ++count;
    }
    output.flush();
  };
  for_each_block(arguments, model, 1, explain_block);
  if (json) output.write("\n]\n");
  output.commit();
  return exit_success;
}

}  // namespace

Command explain_command() {
  const auto arguments = std::make_shared<ExplainArguments>();
  Command command{.name = "explain",
                  .summary = "Write how much each point of each series speaks for its prediction",
                  .examples = {"shapejit explain model.sjm test.ts -o saliency.csv",
                               "shapejit explain model.sjm test.ts --label bell --json"},
                  .run = [arguments] { return run_explain(*arguments); }};
  command.positional("MODEL", "A model file", arguments->model);
  command.positional("DATA", "Series with or without labels; - is standard input", arguments->data);
  command.option("-o,--output", "FILE", "In place of standard output; .json sets the format",
                 store(arguments->output));
  command.option("--label", "CLASS", "The class to explain (default: the predicted one)",
                 store(arguments->label));
  command.flag("--csv", "Print the result as CSV, which is the default", arguments->csv);
  add_json_flag(command, arguments->json);
  add_read_flags(command, arguments->read);
  add_engine_flags(command, arguments->engine);
  return command;
}

}  // namespace shapejit::cli
