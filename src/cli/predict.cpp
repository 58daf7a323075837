#include <array>

#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/fail.hpp"
#include "cli/streaming.hpp"

namespace shapejit::cli {
namespace {

std::string csv_header(const AnyModel& model, bool with_probabilities, bool with_typicality,
                       bool with_times) {
  std::string header = csv_text("prediction");
  for (std::size_t k = 1; model.class_names().empty() && k < model.output_count(); ++k)
    header += "," + csv_text(fmt::format("prediction{}", k + 1));
  if (with_probabilities) {
    for (const std::string& name : model.class_names()) header += "," + csv_text(name);
  }
  if (with_typicality) header += "," + csv_text("typicality");
  return header + (with_times ? ",start,end,id\n" : "\n");
}

/// Writes one prediction after another, as plain lines, as CSV or as the items of a JSON array.
struct PredictionWriter {
  Output& output;
  std::span<const std::string> classes;
  std::string unknown;
  bool json = false;
  bool csv = false;
  std::size_t items = 0;
  const Dataset* windows = nullptr;  ///< Those being predicted, if their times are wanted.
  std::size_t window = 0;
  std::optional<double> typicality = {};  ///< Of the next one, if that is wanted.

  void write_item(Json item) {
    if (typicality) item["typicality"] = *typicality;
    if (windows != nullptr) {
      item["start"] = windows->times[window].first;
      item["end"] = windows->times[window].second;
      item["id"] = windows->recordings[window++];
    }
    output.write(json_item(item, items++ == 0));
  }

  void write_line(std::string line) {
    if (typicality) append_numbers(line += ',', std::array{*typicality});
    if (windows != nullptr) {
      const auto& [start, end] = windows->times[window];
      line += fmt::format(",{},{},{}", csv_cell(start), csv_cell(end),
                          csv_cell(windows->recordings[window++]));
    }
    output.write(line += '\n');
  }

  void write_class(std::size_t index, std::span<const double> probabilities = {}) {
    const std::string& label = index < classes.size() ? classes[index] : unknown;
    if (json) {
      Json item = Json({{"prediction", label}});
      for (std::size_t i = 0; i < probabilities.size(); ++i)
        item["probabilities"][classes[i]] = probabilities[i];
      return write_item(item);
    }
    std::string line = csv ? csv_text(label) : printable(label);
    if (!probabilities.empty()) line += ',';
    append_numbers(line, probabilities);
    write_line(line);
  }

  void write_numbers(std::span<const double> values) {
    if (json)
      return write_item(
          Json({{"prediction", values.size() == 1 ? Json(values[0]) : Json(values)}}));
    std::string line;
    append_numbers(line, values);
    write_line(line);
  }
};

}  // namespace

void predict_command(CommandLine& line) {
  line.examples = {"shapejit predict model.sjm test.ts",
                   "shapejit predict model.sjm new.csv --probabilities -o result.csv",
                   "shapejit predict model.sjm log.csv.gz --times",
                   "shapejit predict model.sjm new.csv --reject 0.05"};
  ModelFlags flags(line, "In place of standard output; .csv and .json set the format");
  bool with_probabilities = false;
  bool csv = false;
  line.flag("--probabilities", "Add each class's probability, as CSV unless --json is given",
            with_probabilities);
  DecisionOptions deciding;
  line.option("--reject", "SHARE",
              "Label as unknown what is less like the training data than all but this share of it",
              [&](const std::string& value) { deciding.reject = to_number(value); });
  line.flag("--typicality",
            "Add the share of the training data that is stranger, as CSV unless --json is given",
            deciding.with_typicalities);
  line.flag("--times", "Add each window's start, end and id, as CSV unless --json is given",
            flags.read.keeps_times);
  line.flag("--csv", "Print the result as CSV that is safe in a spreadsheet", csv);
  JsonFlag json_flag(line);
  line.parse();

  const bool json = wants_json(csv, json_flag, flags.output);
  csv = !json && (csv || with_probabilities || deciding.with_typicalities ||
                  flags.read.keeps_times || has_extension(flags.output, ".csv"));
  const AnyModel model = flags.load();
  const auto classes = model.class_names();
  if (model.task() == Task::transform) {
    reject("{} holds only a transform, which predicts nothing; use 'shapejit transform'",
           flags.model);
  }
  if (classes.empty() && (with_probabilities || deciding.reject != 0)) {
    reject("{} needs a classifier, but {} holds a regressor",
           with_probabilities ? "--probabilities" : "--reject", flags.model);
  }

  Output output = flags.open_output();
  if (json || csv)
    output.write(json ? "["
                      : csv_header(model, with_probabilities, deciding.with_typicalities,
                                   flags.read.keeps_times));
  PredictionWriter writer{output, classes, std::string(model.unknown_label()), json, csv};
  const auto predict_block = [&](const Engine& engine, SeriesBatch series) {
    if (classes.empty()) {
      const Matrix targets = model.decision_function(engine, series);
      const std::vector<double> typicalities =
          deciding.with_typicalities ? model.score_samples(engine, series) : std::vector<double>();
      for (std::size_t i = 0; i < targets.rows(); ++i) {
        if (deciding.with_typicalities) writer.typicality = typicalities[i];
        writer.write_numbers(targets.row(i));
      }
    } else if (with_probabilities || deciding.with_typicalities || deciding.reject != 0) {
      const Decisions all = model.decide(engine, series, deciding);
      for (std::size_t i = 0; i < all.classes.size(); ++i) {
        if (deciding.with_typicalities) writer.typicality = all.typicalities[i];
        writer.write_class(all.classes[i],
                           all.probabilities.row(i).first(with_probabilities ? classes.size() : 0));
      }
    } else {
      for (const auto index : model.predict_classes(engine, series)) writer.write_class(index);
    }
    output.flush();
  };
  for_each_block(flags, model, classes.size(), predict_block, [&](const Dataset& block) {
    if (!flags.read.keeps_times) return;
    if (block.times.empty())
      reject("--times needs the windows of a recording, but {} holds series", block.source);
    writer.windows = &block;
    writer.window = 0;
  });
  if (json) output.write("\n]\n");
  output.commit();
}

}  // namespace shapejit::cli
