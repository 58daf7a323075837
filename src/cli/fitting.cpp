#include "cli/fitting.hpp"

#include "base/fail.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "cli/flags.hpp"
#include "cli/places.hpp"

namespace shapejit::cli {
namespace {

/// Whole-number targets cannot be told from classes, but seldom repeat.
void warn_if_labels_look_like_targets(const Engine& engine, const Dataset& train,
                                      const Labels& labels) {
  if (labels.names.size() < 10 || 4 * labels.names.size() < 3 * train.size()) return;
  for (const std::string& name : labels.names) {
    if (!parse_finite(name)) return;
  }
  warn(engine.run_options(), Warning::Kind::data,
       fmt::format("{} has {} classes for {} series; if they are targets, use --regression",
                   train.source, labels.names.size(), train.size()));
}

}  // namespace

void FitSettings::validate() const {
  if (regression && classification) reject("--regression and --classification exclude each other");
  if (regression && ensemble) reject("--ensemble classifies, so it excludes --regression");
  try {
    transform.validate();
  } catch (const InputError& error) {
    throw InputError(with_flag_names(error.what()));
  }
}

bool FitSettings::is_regression(const Dataset& train) const {
  return regression || (!classification && !train.targets.empty());
}

Model fit_model(const Engine& engine, const Dataset& train, const FitSettings& settings) {
  require_labels(train);
  const std::vector<SeriesView> series = train.series();
  if (settings.is_regression(train)) {
    if (settings.ensemble) {
      reject(
          "{}: --ensemble needs classes, but the file has numeric targets (--classification "
          "treats them as classes)",
          train.source);
    }
    const std::vector<double> targets = targets_of(train);
    return with_places_of(
        train, [&] { return Regressor::fit(engine, series, targets, settings.transform); });
  }
  const Labels labels = Labels::from_text(train.labels);
  if (!settings.classification) warn_if_labels_look_like_targets(engine, train, labels);
  const ClassifierOptions options{.transform = settings.transform};
  return with_places_of(train, [&]() -> Model {
    if (settings.ensemble) return EnsembleClassifier::fit(engine, series, labels, options);
    return Classifier::fit(engine, series, labels, options);
  });
}

std::vector<double> targets_of(const Dataset& data) {
  std::vector<double> targets;
  targets.reserve(data.labels.size());
  for (std::size_t i = 0; i < data.labels.size(); ++i) {
    const auto target = parse_finite(data.labels[i]);
    if (!target) {
      reject("{}:{}: regression needs a number as the target, not '{}'", data.source,
             data.lines.at(i), data.labels[i]);
    }
    targets.push_back(*target);
  }
  return targets;
}

void require_labels(const Dataset& data) {
  if (data.labels.empty()) {
    reject(
        "{}: no labels were found, and fitting and evaluating need them; for a table, "
        "--label-column says where they are",
        data.source);
  }
}

}  // namespace shapejit::cli
