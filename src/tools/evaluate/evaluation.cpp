#include "shapejit/evaluation.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "evaluate/fitting.hpp"

namespace shapejit {
namespace {

using evaluating::Stopwatch;

void add_scores(const Engine& engine, const AnyModel& model, const Dataset& test,
                Evaluation& result) {
  const auto add = [&](std::size_t i, double predicted, double truth) {
    result.errors.add(predicted, truth);
    if (!test.groups.empty()) result.errors_by_group[test.groups[i]].add(predicted, truth);
  };
  const auto names = model.class_names();
  const Stopwatch predicting;
  if (names.empty()) {
    if (model.output_count() > 1)
      reject("the model has {} targets, but a data file has one", model.output_count());
    const std::vector<double> truth = evaluating::targets_of(test);
    test.use(engine, [&](const Engine& placed, SeriesBatch series) {
      for (std::size_t i = 0; const double target : model.predict_targets(placed, series)) {
        add(i, target, truth[i]);
        ++i;
      }
    });
  } else {
    const std::vector<std::size_t> truth = classes_among(names, test.labels);
    std::vector<std::string> predicted;
    test.use(engine, [&](const Engine& placed, SeriesBatch series) {
      for (const std::uint32_t k : model.predict_classes(placed, series)) {
        add(predicted.size(), k == truth[predicted.size()] ? 0 : 1, 0);
        predicted.push_back(names[k]);
      }
    });
    if (!result.confusion) result.confusion.emplace(std::vector(names.begin(), names.end()));
    result.confusion->add(test.labels, predicted);
    if (const std::size_t first = std::ranges::find(truth, names.size()) - truth.begin();
        first < truth.size())
      warn(engine.run_options(), Warning::Kind::data,
           compose("{} test series have a label that training lacks, and count as wrong; the first "
                   "is '{}' at {}",
                   std::ranges::count(truth, names.size()), test.labels[first],
                   test.place_of(first)));
  }
  result.predict_seconds += predicting.seconds();
}

void add_split(const Engine& engine, const Dataset& train, const Dataset& test,
               const FitSettings& settings, Evaluation& result) {
  const Stopwatch fitting;
  result.model.reset();
  result.model = AnyModel::fit(engine, train, settings);
  result.fit_seconds += fitting.seconds();
  add_scores(engine, *result.model, test, result);
}

/// A score would then tell only that the two files spell their classes differently.
void reject_other_spellings(std::span<const std::string> names, const Dataset& test) {
  if (names.empty()) return;
  const std::vector<std::size_t> truth = classes_among(names, test.labels);
  const bool knows_none = std::ranges::min(truth) == names.size();
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (truth[i] < names.size()) continue;
    const auto like = std::ranges::find(names, lowered(test.labels[i]), lowered);
    if (knows_none || like != names.end())
      reject(
          "{}: the label '{}' is none of training's, such as '{}'; spell the classes alike in both",
          test.place_of(i), test.labels[i], like != names.end() ? *like : names[0]);
  }
}

void warn_of_untrained_classes(const RunOptions& run, const Dataset& data, const Fold& fold,
                               std::size_t number) {
  const Labels labels = Labels::from_text(data.labels);
  std::set<std::string_view> names;
  for (const std::size_t i : fold.test) names.insert(labels.names[labels.classes[i]]);
  for (const std::size_t i : fold.train) names.erase(labels.names[labels.classes[i]]);
  if (names.empty()) return;
  warn(run, Warning::Kind::data,
       compose("fold {} cannot train on '{}', whose series all {}", number,
               fmt::format("{}", fmt::join(names, "', '")),
               data.groups.empty() ? "lie in its test part or overlap that"
                                   : "are in the groups that it tests"));
}

}  // namespace

Evaluation evaluate(const Engine& engine, const AnyModel& model, const Dataset& test) {
  evaluating::require_labels(test);
  reject_other_spellings(model.class_names(), test);
  Evaluation result{model};
  add_scores(engine, model, test, result);
  return result;
}

Evaluation evaluate(const Engine& engine, const Dataset& train, const Dataset& test,
                    const FitSettings& settings) {
  evaluating::require_labels(train);
  evaluating::require_labels(test);
  // What the test data would be refused for should not cost a fit.
  evaluating::require_channels(test, train);
  if (evaluating::is_regression(settings, train)) {
    evaluating::targets_of(test);
  } else {
    reject_other_spellings(Labels::from_text(train.labels).names, test);
  }
  Evaluation result;
  add_split(engine, train, test, settings, result);
  return result;
}

Evaluation cross_validate(const Engine& engine, const Dataset& data, std::size_t folds,
                          FitSettings settings) {
  evaluating::require_labels(data);
  settings.regression = evaluating::is_regression(settings, data);
  Evaluation result;
  if (!*settings.regression) result.confusion.emplace(Labels::from_text(data.labels).names);
  RunOptions run = engine.run_options();
  // Each fold is a copy of the data.
  require_memory(run, data.series(), data.values.size() * sizeof(double), "cross-validation");
  if (run.memory_limit != 0) run.memory_limit -= data.values.size() * sizeof(double);
  for (std::size_t number = 1; const Fold& fold : make_folds(data, folds, settings.recipe.seed())) {
    if (!*settings.regression) warn_of_untrained_classes(run, data, fold, number++);
    add_split(engine.with(run), data.select(fold.train), data.select(fold.test), settings, result);
  }
  return result;
}

ReadOptions reading_like(const Dataset& train, ReadOptions options) {
  options.to_predict = {Labels::from_text(train.labels).names, *train.schema, true};
  if (!train.targets.empty()) options.to_predict->class_names.clear();
  if (options.memory_limit != 0) options.memory_limit -= train.values.size() * sizeof(double);
  return options;
}

}  // namespace shapejit
