#include "ridge/wild_targets.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shapejit::ridge {
namespace {

constexpr int most_attempts = 8;
/// A residual is wild beyond this many times that which 4 series in 5 stay within. For normal
/// errors that is 3.8 deviations.
constexpr double wild_residual = 3;
/// From twice that on a target says less and less, and from so many times that it says nothing.
constexpr double absurd_residual = 4;
/// With fewer scores, nothing can be told to be wild.
constexpr std::size_t least_scores = 10;

double quantile_of(std::vector<double> values, double share) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
  std::ranges::nth_element(values, at);
  return *at;
}

/// Targets such as 1e30 would drown the others in rounding. They start from nearer by.
Matrix within_sight(Matrix targets, const TrainingRows& rows) {
  for (std::size_t k = 0; k < targets.columns(); ++k) {
    std::vector<double> values;
    for (std::size_t i = 0; i < targets.rows(); ++i) {
      if (rows.weights[i] > 0) values.push_back(targets(i, k));
    }
    const double middle = quantile_of(values, 0.5);
    for (double& value : values) value = std::abs(value - middle);
    const double reach = 1e4 * quantile_of(values, 0.8);
    for (std::size_t i = 0; reach > 0 && values.size() >= least_scores && i < targets.rows(); ++i)
      targets(i, k) = std::clamp(targets(i, k), middle - reach, middle + reach);
  }
  return targets;
}

/// Sets column `k` of `tamed`. Returns whether that changes enough to be worth another fit.
bool pull_in(const Matrix& given, const Attempt& attempt, const TrainingRows& rows, std::size_t k,
             Matrix& tamed) {
  const RidgeFit& fit = attempt.fit;
  if (fit.held_out_rows.size() < least_scores) return false;
  std::vector<double> scores;
  std::vector<double> residuals;
  for (const std::size_t i : fit.held_out_rows) {
    scores.push_back(fit.held_out_scores(scores.size(), k));
    residuals.push_back(given(i, k) - scores.back());
  }
  const double usual_score = quantile_of(scores, 0.5);
  const double usual_residual = quantile_of(residuals, 0.5);
  for (double& residual : residuals) residual = std::abs(residual - usual_residual);
  const double spread = quantile_of(residuals, 0.8);
  if (spread == 0) return false;

  double change = 0;
  for (std::size_t i = 0; i < given.rows(); ++i) {
    const double score = attempt.scores(i, k);
    if (std::isnan(score)) continue;
    // An extreme target whose score is extreme too is no fault, and ridge falls short of it.
    const double middle = score + usual_residual;
    const double foreseen = score - usual_score;
    const double nearest =
        std::clamp(given(i, k), middle - wild_residual * spread + 2 * std::min(foreseen, 0.0),
                   middle + wild_residual * spread + 2 * std::max(foreseen, 0.0));
    const double excess = nearest == given(i, k) ? 1 : (given(i, k) - middle) / (nearest - middle);
    const double doubt = std::clamp((excess - 2) / (absurd_residual - 2), 0.0, 1.0);
    const double target = std::lerp(nearest, middle, doubt);
    const double moved = (target - std::exchange(tamed(i, k), target)) / spread;
    change += rows.weights[i] * moved * moved;
  }
  return change > 0.02 * rows.total_weight;
}

}  // namespace

RidgeFit fit_despite_wild_targets(const Stage& stage, const RidgeProblem& problem,
                                  const TrainingRows& rows, const Attempter& attempt) {
  const bool doubts = problem.doubts_targets;
  Matrix tamed = doubts ? within_sight(problem.targets, rows) : Matrix();
  Attempt latest = attempt(stage.part(0, doubts ? 0.6 : 1), doubts ? tamed : problem.targets);
  Stage rest = stage.part(0.6, 1);
  for (int done = 1; done < most_attempts; ++done, rest = rest.part(0.4, 1)) {
    bool changed = false;
    for (std::size_t k = 0; k < tamed.columns(); ++k)
      changed = pull_in(problem.targets, latest, rows, k, tamed) || changed;
    if (!changed) break;
    latest = {};
    latest = attempt(rest.part(0, 0.4), tamed);
  }
  stage.report(1);
  latest.fit.linear.alpha *= rows.given_unit;
  latest.fit.tamed_targets = std::move(tamed);
  return std::move(latest.fit);
}

}  // namespace shapejit::ridge
