#include <algorithm>
#include <memory>

#include "base/fail.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"
#include "datasets/places.hpp"
#include "model/metrics.hpp"

namespace shapejit::cli {
namespace {

struct EvaluateArguments {
  std::string train;
  std::string test;
  bool json = false;
  FitFlags fit;
  ReadOptions read;
  EngineSettings engine;
};

void add_accuracy(Summary& summary, std::span<const std::string> names,
                  std::span<const std::uint32_t> predicted, const Dataset& test) {
  const auto truth = model::classes_among(names, test.labels);
  if (const auto count = std::ranges::count(truth, names.size()); count > 0) {
    const auto first = std::ranges::find(truth, names.size()) - truth.begin();
    print_warning(
        fmt::format("{} test series have a label that training lacks, and count as wrong; "
                    "the first is '{}' at {}:{}",
                    count, test.labels[first], test.source, test.lines[first]));
  }
  std::size_t right = 0;
  for (std::size_t i = 0; i < test.size(); ++i) right += predicted[i] == truth[i] ? 1 : 0;
  const double accuracy = static_cast<double>(right) / static_cast<double>(test.size());
  summary.lines.push_back(
      {"Accuracy", fmt::format("{:.4f} ({} of {})", accuracy, right, test.size())});
  summary.json["accuracy"] = accuracy;
}

void add_errors(Summary& summary, const Matrix& predicted, const Dataset& test) {
  const auto [rmse, mean] = model::errors_of(predicted.values(), test.targets);
  summary.lines.push_back({"RMSE", fmt::format("{:.6g} (mean absolute error {:.6g})", rmse, mean)});
  summary.json["rmse"] = rmse;
  summary.json["mae"] = mean;
}

int run_evaluate(const EvaluateArguments& arguments) {
  const auto settings = arguments.fit.settings();
  if (arguments.train == "-" && arguments.test == "-") {
    reject("only one of TRAIN and TEST can be standard input");
  }
  const Engine engine = arguments.engine.make_engine();
  const Dataset train = read_dataset(arguments.train, arguments.read);
  Dataset test = read_dataset(arguments.test, arguments.read);
  experiment::require_labels(train);
  experiment::require_labels(test);
  datasets::require_channels(test, train.channels, "the training data");
  if (settings.is_regression(train)) test.targets = experiment::targets_of(test);

  const experiment::Stopwatch fitting;
  const auto model = experiment::fit_model(engine, train, settings);
  const double fit_seconds = fitting.seconds();

  Summary summary;
  summary.json["dataset"] = train.name;
  summary.json["seed"] = settings.recipe.options.seed;
  summary.add_data("Train", "n_train", train);
  summary.add_data("Test", "n_test", test);
  summary.add_model(model);
  const experiment::Stopwatch predicting;
  datasets::with_places_of(test, engine, [&](const Engine& placed, SeriesBatch series) {
    model.task() == model::Task::regress
        ? add_errors(summary, model.scores(placed, series), test)
        : add_accuracy(summary, model.class_names(), model.classes(placed, series), test);
  });
  summary.add_seconds("Fit", "fit_seconds", fit_seconds);
  summary.add_seconds("Predict", "predict_seconds", predicting.seconds());
  summary.add_engine(engine);
  print(summary.text(arguments.json));
  return exit_success;
}

}  // namespace

Command evaluate_command() {
  const auto arguments = std::make_shared<EvaluateArguments>();
  Command command{
      .name = "evaluate",
      .summary = "Fit a model on one file and score it on another",
      .examples =
          {"shapejit evaluate GunPoint_TRAIN.ts GunPoint_TEST.ts",
           "shapejit evaluate train.ts test.ts --ensemble --seed 1 --json",
           "shapejit evaluate train.csv test.csv --label-column last --missing interpolate"},
      .run = [arguments] { return run_evaluate(*arguments); }};
  command.positional("TRAIN", "A .ts, .arff, CSV or TSV file; - is standard input",
                     arguments->train);
  command.positional("TEST", "Likewise", arguments->test);
  add_json_flag(command, arguments->json);
  add_fit_flags(command, arguments->fit);
  add_read_flags(command, arguments->read);
  add_engine_flags(command, arguments->engine);
  return command;
}

}  // namespace shapejit::cli
