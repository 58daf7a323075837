#include <algorithm>
#include <cmath>
#include <memory>

#include "base/fail.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "cli/models.hpp"
#include "cli/output.hpp"
#include "cli/places.hpp"
#include "cli/streaming.hpp"
#include "cli/summary.hpp"

namespace shapejit::cli {
namespace {

struct EvaluateArguments {
  std::string train;
  std::string test;
  bool json = false;
  FitSettings fit;
  ReadOptions read;
  EngineSettings engine;
};

void add_accuracy(Summary& summary, const Engine& engine, const Model& model, const Dataset& test) {
  const auto names = class_names_of(model);
  const auto predicted = predict_classes(model, engine, test.series());
  std::size_t right = 0;
  for (std::size_t i = 0; i < test.size(); ++i) {
    if (same_label(names[predicted[i]], test.labels[i])) ++right;
  }
  const double accuracy = static_cast<double>(right) / static_cast<double>(test.size());
  summary.lines.push_back(
      {"Accuracy", fmt::format("{:.4f} ({} of {})", accuracy, right, test.size())});
  summary.json.set("accuracy", accuracy);
}

void add_errors(Summary& summary, const Engine& engine, const Regressor& model,
                const Dataset& test) {
  const std::vector<double> predicted = model.predict(engine, test.series());
  const auto count = static_cast<double>(test.size());
  double norm = 0;
  double mean = 0;
  for (std::size_t i = 0; i < test.size(); ++i) {
    norm = std::hypot(norm, predicted[i] - test.targets[i]);
    mean += std::abs(predicted[i] - test.targets[i]) / count;
  }
  const double rmse = norm / std::sqrt(count);
  summary.lines.push_back({"RMSE", fmt::format("{:.6g} (mean absolute error {:.6g})", rmse, mean)});
  summary.json.set("rmse", rmse);
  summary.json.set("mae", mean);
}

void warn_of_unseen_labels(const Model& model, const Dataset& test) {
  // With the model's classes in front, each label gets the index that its class has here.
  const auto names = class_names_of(model);
  std::vector<std::string> all(names.begin(), names.end());
  all.insert(all.end(), test.labels.begin(), test.labels.end());
  const Labels labels = Labels::from_text(all);
  std::vector<bool> is_seen(labels.names.size());
  for (std::size_t i = 0; i < names.size(); ++i) is_seen[labels.classes[i]] = true;

  const auto classes = std::span(labels.classes).subspan(names.size());
  const auto is_unseen = [&is_seen](std::uint32_t index) { return !is_seen[index]; };
  const auto count = std::ranges::count_if(classes, is_unseen);
  if (count == 0) return;
  const auto first = std::ranges::find_if(classes, is_unseen) - classes.begin();
  print_warning(
      fmt::format("{} test series have a label that training lacks, and count as wrong; "
                  "the first is '{}' at {}:{}",
                  count, test.labels[first], test.source, test.lines[first]));
}

int run_evaluate(const EvaluateArguments& arguments) {
  arguments.fit.validate();
  if (arguments.train == "-" && arguments.test == "-") {
    reject("only one of TRAIN and TEST can be standard input");
  }
  const Engine engine = arguments.engine.make_engine();
  const Dataset train = read_dataset(arguments.train, arguments.read);
  Dataset test = read_dataset(arguments.test, arguments.read);
  require_labels(train);
  require_labels(test);
  require_channels(test, train.channels, "the training data");
  if (arguments.fit.is_regression(train)) test.targets = targets_of(test);

  const Stopwatch fitting;
  const Model model = fit_model(engine, train, arguments.fit);
  const double fit_seconds = fitting.seconds();

  Summary summary;
  summary.json.set("dataset", train.name);
  summary.json.set("seed", arguments.fit.transform.seed);
  summary.add_data("Train", "n_train", train);
  summary.add_data("Test", "n_test", test);
  summary.add_model(model);
  const auto* regressor = std::get_if<Regressor>(&model);
  if (regressor == nullptr) warn_of_unseen_labels(model, test);
  const Stopwatch predicting;
  with_places_of(test, [&] {
    regressor != nullptr ? add_errors(summary, engine, *regressor, test)
                         : add_accuracy(summary, engine, model, test);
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
