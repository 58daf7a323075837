#include "ridge/ridge.hpp"

#include <cmath>

#include <numeric>

namespace shapejit::ridge {

std::vector<double> target_means(const RidgeProblem& problem) {
  const std::vector<double>& weights = problem.row_weights;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> means(problem.targets.columns());
  for (std::size_t k = 0; k < means.size(); ++k) {
    // Summing differences keeps the mean of equal targets exact.
    const double origin = problem.targets(0, k);
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      sum += weights[i] * (problem.targets(i, k) - origin);
    }
    means[k] = origin + sum / total;
  }
  return means;
}

double target_unit(const RidgeProblem& problem) {
  const std::vector<double> means = target_means(problem);
  double unit = 0;
  for (std::size_t i = 0; i < problem.targets.rows(); ++i) {
    for (std::size_t k = 0; k < means.size(); ++k)
      unit = std::max(unit, std::abs(problem.targets(i, k) - means[k]));
  }
  return unit > 0 ? unit : 1;
}

}  // namespace shapejit::ridge
