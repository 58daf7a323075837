#include <cmath>

#include "cli/commands.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/summary.hpp"
#include "shapejit/evaluation.hpp"

namespace shapejit::cli {
namespace {

struct EvaluateArguments {
  std::string train;
  std::string test;
  std::string test_labels;
  std::optional<std::size_t> folds;
};

/// Returns a table of the classes.
Table add_accuracy(Summary& summary, const Confusion& confusion) {
  const double accuracy =
      static_cast<double>(confusion.right()) / static_cast<double>(confusion.total());
  summary.lines.push_back({"Accuracy", fmt::format("{:.4f} ({} of {})", accuracy, confusion.right(),
                                                   confusion.total())});
  summary.lines.push_back({"Balanced", figure_cell(confusion.balanced_accuracy())});
  summary.json.update({{"classes", confusion.classes},
                       {"accuracy", accuracy},
                       {"balanced_accuracy", confusion.balanced_accuracy()},
                       {"confusion", confusion.counts}});
  // A wider matrix could not be read, and the JSON has it.
  const std::size_t columns = confusion.classes.size() <= 20 ? confusion.classes.size() : 0;
  Table table{{"Class", "Precision", "Recall"}};
  for (std::size_t k = 0; k < columns; ++k) table[0].push_back("as " + confusion.classes[k]);
  const auto add_row = [&](const std::string& name, double precision, double recall,
                           const std::vector<std::size_t>& counts) {
    table.push_back({name, figure_cell(precision), figure_cell(recall)});
    for (std::size_t k = 0; k < columns; ++k) table.back().push_back(std::to_string(counts[k]));
  };
  for (std::size_t k = 0; k < confusion.classes.size(); ++k) {
    add_row(confusion.classes[k], confusion.precision(k), confusion.recall(k), confusion.counts[k]);
    summary.json["precision_by_class"].push_back(confusion.precision(k));
    summary.json["recall_by_class"].push_back(confusion.recall(k));
  }
  for (const auto& [label, counts] : confusion.unseen) add_row(label, NAN, 0, counts);
  return table;
}

void add_errors(Summary& summary, const Errors& errors) {
  summary.lines.push_back({"RMSE", fmt::format("{:.6g} (mean absolute error {:.6g})",
                                               errors.root_mean_square, errors.mean_absolute)});
  summary.json["rmse"] = errors.root_mean_square;
  summary.json["mae"] = errors.mean_absolute;
}

Table add_groups(Summary& summary, const Evaluation& result) {
  Table table{{"Group", "Series", result.confusion ? "Accuracy" : "RMSE"}};
  for (const auto& [group, errors] : result.errors_by_group) {
    const double score = result.confusion ? 1 - errors.mean_absolute : errors.root_mean_square;
    table.push_back({group, std::to_string(errors.count),
                     result.confusion ? figure_cell(score) : fmt::format("{:.6g}", score)});
    summary.json["groups"].push_back({{"group", group},
                                      {"n_test", errors.count},
                                      {result.confusion ? "accuracy" : "rmse", score}});
  }
  return table;
}

Evaluation score_saved_model(const EvaluateArguments& arguments, const ReadOptions& given,
                             const Engine& engine, Summary& summary) {
  const AnyModel model = AnyModel::load(arguments.train, given.memory_limit);
  ReadOptions read = model.reading(given);
  read.to_predict->keeps_labels = true;
  if (!arguments.test_labels.empty()) read.labels = arguments.test_labels;
  const Dataset test = read_dataset(arguments.test, read);
  summary.json["dataset"] = test.name;
  summary.add_data("Test", "n_test", test);
  summary.add_reading(*test.schema);
  return evaluate(engine, model, test);
}

Evaluation fit_and_score(const EvaluateArguments& arguments, const ReadOptions& read,
                         const FitSettings& settings, const Engine& engine, Summary& summary) {
  if (!arguments.folds && !read.labels.empty() != !arguments.test_labels.empty())
    reject("--labels is for TRAIN and --test-labels for TEST; give both");
  const Dataset train = read_dataset(arguments.train, read);
  summary.json["dataset"] = train.name;
  summary.json["seed"] = settings.recipe.seed();
  summary.add_data("Train", "n_train", train);
  Evaluation result;
  if (arguments.folds) {
    result = cross_validate(engine, train, *arguments.folds, settings);
    summary.lines.push_back(
        {"Test", fmt::format("each series once, in {} folds", *arguments.folds)});
    summary.json.update({{"n_test", train.size()}, {"folds", *arguments.folds}});
  } else {
    ReadOptions alike = reading_like(train, read);
    alike.labels = arguments.test_labels;
    const Dataset test = read_dataset(arguments.test, alike);
    result = evaluate(engine, train, test, settings);
    summary.add_data("Test", "n_test", test);
  }
  summary.add_reading(*train.schema);
  return result;
}

}  // namespace

void evaluate_command(CommandLine& line) {
  line.examples = {
      "shapejit evaluate GunPoint_TRAIN.ts GunPoint_TEST.ts",
      "shapejit evaluate train.ts test.ts --method rdst --seed 1 --json",
      "shapejit evaluate model.sjm test.ts",
      "shapejit evaluate recordings --cv 5 --group-pattern '^(person[0-9]+)_'",
      "shapejit evaluate train.csv test.csv --label-column last --missing interpolate"};
  EvaluateArguments arguments;
  line.positional(
      "TRAIN",
      "A data file or a folder; - is standard input. Or a model file, which is not fitted again",
      arguments.train);
  line.positional("TEST", "The data to score on", arguments.test, Need::optional);
  line.option("--cv", "K", "In place of TEST: K folds that keep groups and recordings together",
              store_count(arguments.folds, 2));
  line.option("--test-labels", "FILE", "For TEST, what --labels is for TRAIN",
              store(arguments.test_labels));
  JsonFlag json(line);
  FitFlags fit(line);
  RunFlags flags(line);
  line.parse();

  const auto settings = fit.settings();
  if (arguments.test.empty() == !arguments.folds) {
    reject("{}; see 'shapejit evaluate --help'",
           arguments.folds ? "--cv takes one file, and no TEST" : "TEST is required, or else --cv");
  }
  if (arguments.train == "-" && arguments.test == "-")
    reject("only one of TRAIN and TEST can be standard input");
  flags.read.has_targets = fit.regression;
  const Engine engine = flags.make_engine();
  const bool is_saved = AnyModel::is_model_file(arguments.train);
  if (is_saved && (arguments.folds || fit.describe_a_fit()))
    reject("{} is a fitted model, so it takes neither --cv nor the options of a fit",
           arguments.train);
  Summary summary;
  const Evaluation result = is_saved
                                ? score_saved_model(arguments, flags.read, engine, summary)
                                : fit_and_score(arguments, flags.read, settings, engine, summary);
  summary.add_model(*result.model);
  std::string tables;
  if (result.confusion) tables = "\n" + format_table(add_accuracy(summary, *result.confusion));
  if (!result.confusion) add_errors(summary, result.errors);
  if (!result.errors_by_group.empty()) tables += "\n" + format_table(add_groups(summary, result));
  if (!is_saved) summary.add_seconds("Fit", "fit_seconds", result.fit_seconds);
  summary.add_seconds("Predict", "predict_seconds", result.predict_seconds);
  summary.add_engine(engine);
  json.print(summary.json, format_table(summary.lines) + tables);
}

}  // namespace shapejit::cli
