#include "shapejit/classifier.hpp"

#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "model/classifier_state.hpp"
#include "model/learning.hpp"
#include "model/probabilities.hpp"
#include "transform/features.hpp"

namespace shapejit {
namespace {

std::size_t output_count(std::size_t classes) {
  if (classes < 2) reject("a classifier needs at least 2 classes, but has {}", classes);
  return classes == 2 ? 1 : classes;
}

}  // namespace

namespace detail {

ClassifierState::ClassifierState(ClassifierParts given)
    : parts(std::move(given)),
      scorer(parts.linear, output_count(parts.class_names.size()),
             parts.transform.feature_count()) {
  if (!std::isfinite(parts.temperature) || parts.temperature <= 0) {
    reject("the temperature is {}; it must be positive and finite", parts.temperature);
  }
  if (std::isnan(parts.held_out_accuracy) || parts.held_out_accuracy < 0 ||
      parts.held_out_accuracy > 1) {
    reject("the held-out accuracy is {}; it must be from 0 to 1", parts.held_out_accuracy);
  }
}

Classifier ClassifierState::fit(const Engine& engine, SeriesBatch series, const Labels& labels,
                                const ClassifierOptions& options, const model::HeldBeside& beside) {
  if (labels.classes.size() != series.size()) {
    reject("there are {} labels for {} series", labels.classes.size(), series.size());
  }
  model::RidgeProblem problem = model::classification_problem(labels, options.class_weights);
  auto transform = ShapeletTransform::fit(engine, series, labels.classes, options.transform);
  model::RidgeFit fit = model::fit_ridge(engine, transform, series, problem, beside);
  return model::make_classifier(std::move(transform), labels, problem, std::move(fit));
}

Matrix ClassifierState::scores(const Engine& engine, const model::Stage& stage,
                               SeriesBatch series) const {
  return model::class_scores(scorer.score(engine, stage, parts.transform, series));
}

Explanation ClassifierState::explain(const Engine& engine, SeriesView series,
                                     std::uint32_t class_index) const {
  const bool binary = parts.class_names.size() == 2;
  Explanation explanation =
      scorer.explain(engine, parts.transform, series, binary ? 0 : class_index,
                     binary && class_index == 0 ? -1 : 1);
  explanation.class_index = class_index;
  return explanation;
}

}  // namespace detail

Classifier Classifier::fit(const Engine& engine, SeriesBatch series, const Labels& labels,
                           const ClassifierOptions& options) {
  return detail::ClassifierState::fit(engine, series, labels, options, {});
}

Classifier::Classifier(ClassifierParts parts)
    : state_(std::make_shared<detail::ClassifierState>(std::move(parts))) {}

const ClassifierParts& Classifier::parts() const {
  return state_->parts;
}

std::vector<std::uint32_t> Classifier::predict(const Engine& engine, SeriesBatch series) const {
  return model::best_classes(decision_function(engine, series));
}

Matrix Classifier::decision_function(const Engine& engine, SeriesBatch series) const {
  check_input(engine, transform(), series);
  return state_->scores(engine, {engine.run_options(), model::predict_stage}, series);
}

Matrix Classifier::predict_proba(const Engine& engine, SeriesBatch series) const {
  Matrix scores = decision_function(engine, series);
  model::apply_softmax(scores, parts().temperature);
  return scores;
}

Matrix Classifier::importance() const {
  const Matrix& weights = parts().linear.weights;
  if (weights.rows() != 1) return weights;
  Matrix both(2, weights.columns());
  for (std::size_t j = 0; j < weights.columns(); ++j) {
    both(0, j) = -weights(0, j);
    both(1, j) = weights(0, j);
  }
  return both;
}

Explanation Classifier::explain(const Engine& engine, SeriesView series) const {
  return state_->explain(engine, series, predict(engine, {&series, 1})[0]);
}

}  // namespace shapejit
