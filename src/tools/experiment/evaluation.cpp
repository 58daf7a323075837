#include "experiment/evaluation.hpp"

#include <algorithm>

#include "base/memory_budget.hpp"
#include "datasets/places.hpp"
#include "model/metrics.hpp"
#include "shapejit/labels.hpp"

namespace shapejit::experiment {
namespace {

void warn_of_unseen(const Engine& engine, std::span<const std::string> names, const Dataset& test) {
  const auto truth = model::classes_among(names, test.labels);
  const std::size_t first = std::ranges::find(truth, names.size()) - truth.begin();
  if (first == truth.size()) return;
  warn(engine.run_options(), Warning::Kind::data,
       compose("{} test series have a label that training lacks, and count as wrong; the first is "
               "'{}' at {}",
               std::ranges::count(truth, names.size()), test.labels[first],
               datasets::place_in(test, first)));
}

void add_split(const Engine& engine, const Dataset& train, const Dataset& test,
               const FitSettings& settings, Evaluation& result) {
  if (settings.is_regression(train))
    std::ranges::copy(targets_of(test), std::back_inserter(result.targets));
  const Stopwatch fitting;
  result.model.reset();
  const model::Pipeline& fitted = result.model.emplace(fit_model(engine, train, settings));
  result.fit_seconds += fitting.seconds();
  const Stopwatch predicting;
  const auto names = fitted.class_names();
  datasets::with_places_of(test, engine, [&](const Engine& placed, SeriesBatch series) {
    if (names.empty()) {
      const Matrix scores = fitted.scores(placed, series);
      std::ranges::copy(scores.values(), std::back_inserter(result.predicted));
      return;
    }
    std::vector<std::string> predicted;
    for (const std::uint32_t k : fitted.classes(placed, series)) predicted.push_back(names[k]);
    if (!result.confusion) result.confusion.emplace(std::vector(names.begin(), names.end()));
    result.confusion->add(test.labels, predicted);
    warn_of_unseen(engine, names, test);
  });
  result.predict_seconds += predicting.seconds();
}

}  // namespace

Evaluation evaluate(const Engine& engine, const Dataset& train, const Dataset& test,
                    const FitSettings& settings) {
  require_labels(train);
  require_labels(test);
  datasets::require_channels(test, train.channels, "the training data");
  Evaluation result;
  add_split(engine, train, test, settings, result);
  return result;
}

Evaluation cross_validate(const Engine& engine, const Dataset& data, std::size_t folds,
                          FitSettings settings) {
  require_labels(data);
  settings.regression = settings.is_regression(data);
  Evaluation result;
  if (!*settings.regression) result.confusion.emplace(Labels::from_text(data.labels).names);
  const std::vector<SeriesView> views = data.series();
  RunOptions run = engine.run_options();
  // Each fold is a copy of the data.
  require_memory(run, views, data.values.size() * sizeof(double), "cross-validation");
  if (run.memory_limit != 0) run.memory_limit -= data.values.size() * sizeof(double);
  for (const auto& [train, test] : make_folds(data, folds, settings.recipe.options.seed))
    add_split(engine.with(run), data.select(train), data.select(test), settings, result);
  return result;
}

ReadOptions options_like(const Dataset& train, ReadOptions options) {
  options.to_predict = {Labels::from_text(train.labels).names, *train.schema, true};
  if (!train.targets.empty()) options.to_predict->class_names.clear();
  if (options.memory_limit != 0) options.memory_limit -= train.values.size() * sizeof(double);
  return options;
}

}  // namespace shapejit::experiment
