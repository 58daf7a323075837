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

/// A number for each class, or none.
std::vector<double> by_class(std::string_view option, const std::map<std::string, double>& given,
                             const Labels& labels) {
  if (given.empty()) return {};
  std::vector<double> weights(labels.names.size(), 1);
  std::size_t named = 0;
  std::string stranger;
  for (const auto& [label, weight] : given) {
    const std::size_t k = classes_among(labels.names, {&label, 1})[0];
    k < weights.size() ? void(weights[k] = weight) : void(stranger = label);
    named += k < weights.size() ? 1 : 0;
  }
  // A fold may lack a class, so spare labels alone are no error.
  if (!stranger.empty() && named < weights.size())
    reject("{} names '{}', which is no class of the data", option_named(option), stranger);
  return weights;
}

Answers related_as(const Dataset& data, Answers answers) {
  answers.groups = data.groups;
  answers.recordings = data.recordings;
  answers.starts = data.starts;
  return answers;
}

}  // namespace
}  // namespace evaluating

AnyModel AnyModel::fit(const Engine& engine, const Dataset& train, const FitSettings& settings) {
  const bool prunes = settings.keep || settings.flash || settings.ram;
  if (settings.updatable && prunes)
    reject("a pruned model cannot be updated, so {} excludes {}",
           option_named(settings.keep    ? "keep"
                        : settings.flash ? "flash"
                                         : "ram"),
           option_named("updatable"));
  evaluating::require_labels(train);
  Answers answers{Task::classify};
  if (evaluating::is_regression(settings, train)) {
    const bool has_costs = !settings.costs.empty() || !settings.cost_metric.empty();
    if (has_costs || settings.balanced || !settings.class_weights.empty())
      reject("{}: {} needs classes, but the file has numeric targets ({} treats them as classes)",
             train.source, option_named(has_costs ? "costs" : "class_weight"),
             option_named("classification"));
    answers = {.task = Task::regress, .targets = evaluating::targets_of(train)};
  } else {
    answers.labels = Labels::from_text(train.labels);
    answers.class_weights =
        settings.balanced
            ? balanced_weights(answers.labels.classes)
            : evaluating::by_class("class_weight", settings.class_weights, answers.labels);
    answers.costs = evaluating::by_class("costs", settings.costs, answers.labels);
  }
  answers = evaluating::related_as(train, std::move(answers));
  answers.cost_metric = settings.cost_metric;
  answers.updatable = settings.updatable;
  std::optional<AnyModel> model;
  train.use(engine, [&](const Engine& own, SeriesBatch series) {
    model = fit(own, series, answers, settings.recipe);
    if (prunes)
      model =
          model->prune(own, series, answers, Budget{settings.keep, settings.flash, settings.ram});
  });
  return *model;
}

AnyModel AnyModel::update(const Engine& engine, const Dataset& more) const {
  require_updatable();
  evaluating::require_labels(more);
  const Answers answers = evaluating::related_as(
      more, task() == Task::regress ? Answers{.targets = evaluating::targets_of(more)}
                                    : Answers{.labels = Labels::from_text(more.labels)});
  AnyModel model = *this;
  more.use(engine,
           [&](const Engine& own, SeriesBatch series) { model = update(own, series, answers); });
  return model;
}

}  // namespace shapejit
