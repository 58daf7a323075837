#include "experiment/fitting.hpp"

#include "base/labels.hpp"
#include "base/text.hpp"
#include "datasets/places.hpp"
#include "model/fit.hpp"
#include "prune/prune.hpp"

namespace shapejit::experiment {

model::Pipeline fit_model(const Engine& engine, const Dataset& train, const FitSettings& settings) {
  require_labels(train);
  model::Answers answers{model::Task::classify};
  if (!settings.is_regression(train)) {
    answers.labels = Labels::from_text(train.labels);
    if (!settings.regression && judge_labels(train.labels) == LabelUse::perhaps_targets) {
      warn(engine.run_options(), Warning::Kind::data,
           compose("{} has {} classes for {} series; if they are targets, use {}", train.source,
                   answers.labels.names.size(), train.size(), option_named("regression")));
    }
  } else if (settings.recipe.method == Method::ensemble) {
    reject("{}: {} needs classes, but the file has numeric targets ({} treats them as classes)",
           train.source, option_named("ensemble"), option_named("classification"));
  } else {
    answers = {.task = model::Task::regress, .targets = targets_of(train)};
  }
  return datasets::with_places_of(train, engine, [&](const Engine& own, SeriesBatch series) {
    const model::Pipeline full = model::fit(own, series, answers, settings.recipe);
    return settings.keep ? prune::prune(own, full, series, answers, *settings.keep,
                                        settings.recipe.options.seed)
                         : full;
  });
}

std::vector<double> targets_of(const Dataset& data) {
  std::vector<double> targets;
  targets.reserve(data.labels.size());
  for (std::size_t i = 0; i < data.labels.size(); ++i) {
    const auto target = parse_finite(data.labels[i]);
    if (!target) {
      reject("{}: regression needs a number as the target, not '{}'", datasets::place_in(data, i),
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
        "{} says where they are, and {} takes them from a file",
        data.source, option_named("label_column"), option_named("labels"));
  }
}

}  // namespace shapejit::experiment
