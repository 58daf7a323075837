#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/csv.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/streaming.hpp"

namespace shapejit::cli {
namespace {

struct PredictArguments : ModelArguments {
  bool probabilities = false;
  bool csv = false;
  bool json = false;
};

/// Writes one prediction after another, as plain lines, as CSV or as a JSON array.
class PredictionWriter {
 public:
  PredictionWriter(const PredictArguments& arguments, const AnyModel& model)
      : output_(arguments.open_output()), classes_(model.class_names()) {
    const bool is_named = !arguments.csv && !arguments.json;
    json_ = arguments.json || (is_named && has_extension(arguments.output, ".json"));
    csv_ = !json_ &&
           (arguments.csv || arguments.probabilities || has_extension(arguments.output, ".csv"));
    if (!csv_) return;
    output_.write(csv_text("prediction"));
    for (std::size_t k = 1; classes_.empty() && k < model.output_count(); ++k)
      output_.write("," + csv_text(fmt::format("prediction{}", k + 1)));
    if (arguments.probabilities) {
      for (const std::string& name : classes_) output_.write("," + csv_text(name));
    }
    output_.write("\n");
  }

  void write_class(std::size_t index, std::span<const double> probabilities = {}) {
    const std::string& label = classes_[index];
    if (json_) {
      Json item = Json({{"prediction", label}});
      for (std::size_t i = 0; i < probabilities.size(); ++i)
        item["probabilities"][classes_[i]] = probabilities[i];
      write_item(item);
      return;
    }
    std::string line = csv_ ? csv_text(label) : printable(label);
    if (!probabilities.empty()) line += ',';
    append_numbers(line, probabilities);
    output_.write(line + '\n');
  }

  void write_numbers(std::span<const double> values) {
    if (json_) {
      write_item(Json({{"prediction", values.size() == 1 ? Json(values[0]) : Json(values)}}));
      return;
    }
    std::string line;
    append_numbers(line, values);
    output_.write(line + '\n');
  }

  void flush() { output_.flush(); }

  void commit() {
    if (json_) output_.write("\n]\n");
    output_.commit();
  }

 private:
  void write_item(const Json& item) {
    output_.write((std::exchange(has_items_, true) ? ",\n  " : "[\n  ") + json_text(item, false));
  }

  Output output_;
  std::span<const std::string> classes_;
  bool json_ = false;
  bool csv_ = false;
  bool has_items_ = false;
};

int run_predict(const PredictArguments& arguments) {
  if (arguments.csv && arguments.json) reject("--csv and --json exclude each other");
  const AnyModel model = arguments.load();
  const auto classes = model.class_names();
  if (model.task() == Task::transform) {
    reject("{} holds only a transform, which predicts nothing; use 'shapejit transform'",
           arguments.model);
  }
  if (classes.empty() && arguments.probabilities) {
    reject("--probabilities needs a classifier, but {} holds a regressor", arguments.model);
  }

  PredictionWriter writer(arguments, model);
  const auto predict_block = [&](const Engine& engine, SeriesBatch series) {
    if (classes.empty()) {
      const Matrix targets = model.decision_function(engine, series);
      for (std::size_t i = 0; i < targets.rows(); ++i) writer.write_numbers(targets.row(i));
    } else if (arguments.probabilities) {
      const Matrix probabilities = model.predict_proba(engine, series);
      for (std::size_t i = 0; i < probabilities.rows(); ++i) {
        const auto row = probabilities.row(i);
        writer.write_class(std::ranges::max_element(row) - row.begin(), row);
      }
    } else {
      for (const auto index : model.predict_classes(engine, series)) writer.write_class(index);
    }
    writer.flush();
  };
  for_each_block(arguments, model, classes.size(), predict_block);
  writer.commit();
  return exit_success;
}

}  // namespace

Command predict_command() {
  const auto arguments = std::make_shared<PredictArguments>();
  Command command{
      .name = "predict",
      .summary = "Print a model's label or number for each series of a file of any size",
      .examples = {"shapejit predict model.sjm test.ts",
                   "shapejit predict model.sjm new.csv --probabilities -o result.csv",
                   "zcat large.tsv.gz | shapejit predict model.sjm -"},
      .run = [arguments] { return run_predict(*arguments); }};
  command.positional("MODEL", "A model file", arguments->model);
  command.positional("DATA", "Series with or without labels; - is standard input", arguments->data);
  command.option("-o,--output", "FILE",
                 "In place of standard output; .csv and .json set the format",
                 store(arguments->output));
  command.flag("--probabilities", "Add each class's probability, as CSV unless --json is given",
               arguments->probabilities);
  command.flag("--csv", "Print the result as CSV that is safe in a spreadsheet", arguments->csv);
  add_json_flag(command, arguments->json);
  add_read_flags(command, arguments->read);
  add_engine_flags(command, arguments->engine);
  return command;
}

}  // namespace shapejit::cli
