#include "evaluate/fitting.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/labels.hpp"
#include "base/report.hpp"
#include "base/text.hpp"

namespace shapejit {
namespace evaluating {

std::vector<double> targets_of(const Dataset& data) {
  std::vector<double> targets;
  targets.reserve(data.labels.size());
  for (std::size_t i = 0; i < data.labels.size(); ++i) {
    const auto target = parse_finite(data.labels[i]);
    if (!target) {
      reject("{}: regression needs a number as the target, not '{}'", data.place_of(i),
             data.labels[i]);
    }
    targets.push_back(*target);
  }
  return targets;
}

void require_labels(const Dataset& data) {
  if (data.labels.empty()) {
    reject(
        "{}: no labels were found, and fitting and evaluating need them; for a table, "
        "{} says where they are, {} finds them in files' names, and {} takes them from a file",
        data.source, option_named("label_column"), option_named("label_pattern"),
        option_named("labels"));
  }
}

void require_channels(const Dataset& test, const Dataset& train) {
  if (test.channels != train.channels)
    reject("{}: the series has {} channel(s), but the training data has {}", test.place_of(0),
           test.channels, train.channels);
}

namespace {

std::vector<double> class_weights_of(const FitSettings& settings, const Labels& labels) {
  if (settings.balanced) return balanced_weights(labels.classes);
  if (settings.class_weights.empty()) return {};
  std::vector<double> weights(labels.names.size(), 1);
  std::size_t named = 0;
  std::string stranger;
  for (const auto& [label, weight] : settings.class_weights) {
    const std::size_t k = classes_among(labels.names, {&label, 1})[0];
    k < weights.size() ? void(weights[k] = weight) : void(stranger = label);
    named += k < weights.size() ? 1 : 0;
  }
  // A fold may lack a class, so spare labels alone are no error.
  if (!stranger.empty() && named < weights.size())
    reject("{} names '{}', which is no class of the data", option_named("class_weight"), stranger);
  return weights;
}

}  // namespace
}  // namespace evaluating

AnyModel AnyModel::fit(const Engine& engine, const Dataset& train, const FitSettings& settings) {
  evaluating::require_labels(train);
  Answers answers{Task::classify};
  if (evaluating::is_regression(settings, train)) {
    if (settings.balanced || !settings.class_weights.empty())
      reject("{}: {} needs classes, but the file has numeric targets ({} treats them as classes)",
             train.source, option_named("class_weight"), option_named("classification"));
    answers = {.task = Task::regress, .targets = evaluating::targets_of(train)};
  } else {
    answers.labels = Labels::from_text(train.labels);
    answers.class_weights = evaluating::class_weights_of(settings, answers.labels);
  }
  answers.groups = train.groups;
  answers.recordings = train.recordings;
  answers.starts = train.starts;
  std::optional<AnyModel> model;
  train.use(engine, [&](const Engine& own, SeriesBatch series) {
    model = fit(own, series, answers, settings.recipe);
    if (settings.keep) model = model->prune(own, series, answers, *settings.keep);
  });
  return *model;
}

}  // namespace shapejit
