#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/fail.hpp"
#include "cli/streaming.hpp"

namespace shapejit::cli {
namespace {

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

}  // namespace

void explain_command(CommandLine& line) {
  line.examples = {"shapejit explain model.sjm test.ts -o saliency.csv",
                   "shapejit explain model.sjm test.ts --label bell --json"};
  ModelFlags flags(line, "In place of standard output; .json sets the format");
  std::string class_name;
  bool csv = false;
  line.option("--label", "CLASS", "The class to explain (default: the predicted one)",
              store(class_name));
  line.flag("--csv", "Print the result as CSV, which is the default", csv);
  JsonFlag json_flag(line);
  line.parse();

  const bool json = wants_json(csv, json_flag, flags.output);
  const AnyModel model = flags.load();
  model.output_count();  // A transform is refused before anything is written.
  const auto wanted = output_of(model, class_name);
  Output output = flags.open_output();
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
        output.write(json_item(item, count == 0));
      } else {
        write_rows(output, fmt::format("{},{}", count, csv_cell(label)), map);
      }
      ++count;
    }
    output.flush();
  };
  for_each_block(flags, model, 1, explain_block);
  if (json) output.write("\n]\n");
  output.commit();
}

}  // namespace shapejit::cli
