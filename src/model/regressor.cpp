#include "shapejit/regressor.hpp"

#include <utility>

#include "base/fail.hpp"
#include "model/fit_ridge.hpp"
#include "model/learning.hpp"
#include "model/scorer.hpp"
#include "transform/features.hpp"

namespace shapejit {

struct Regressor::State {
  explicit State(RegressorParts given)
      : parts(std::move(given)), scorer(parts.linear, 1, parts.transform.feature_count()) {}

  RegressorParts parts;
  model::Scorer scorer;
};

Regressor Regressor::fit(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                         const TransformOptions& options) {
  if (targets.size() != series.size()) {
    reject("there are {} targets for {} series", targets.size(), series.size());
  }
  model::RidgeProblem problem = model::regression_problem(targets);
  auto transform = ShapeletTransform::fit(engine, series, {}, options);
  model::RidgeFit fit = model::fit_ridge(engine, transform, series, problem);
  return Regressor({std::move(transform), std::move(fit.linear)});
}

Regressor::Regressor(RegressorParts parts) : state_(std::make_shared<State>(std::move(parts))) {}

const RegressorParts& Regressor::parts() const {
  return state_->parts;
}

std::vector<double> Regressor::predict(const Engine& engine, SeriesBatch series) const {
  check_input(engine, transform(), series);
  const Matrix scores = state_->scorer.score(engine, {engine.run_options(), model::predict_stage},
                                             transform(), series);
  return {scores.values().begin(), scores.values().end()};
}

Explanation Regressor::explain(const Engine& engine, SeriesView series) const {
  check_input(engine, transform(), {&series, 1});
  return state_->scorer.explain(engine, transform(), series, 0, 1);
}

}  // namespace shapejit
