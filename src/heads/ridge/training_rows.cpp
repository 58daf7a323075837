#include "ridge/training_rows.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace shapejit::ridge {

TrainingRows::TrainingRows(const RidgeProblem& problem)
    : weights(problem.row_weights), distinct_share(problem.hold_outs.distinct_share) {
  const auto [least, greatest] = std::ranges::minmax(weights);
  is_weighted = least != greatest;
  for (double& weight : weights) weight /= greatest;
  total_weight = static_cast<double>(std::ssize(weights) - std::ranges::count(weights, 0.0));
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / total_weight;
  for (double& weight : weights) weight /= mean;
  given_unit = greatest * mean;

  const double most_held = total_weight * (1 - 1e-9);
  std::vector<bool> is_alone(weights.size(), true);
  for (const std::size_t i : problem.hold_outs.unscored) is_alone[i] = false;
  for (const HoldOut& given : problem.hold_outs.sets) {
    HoldOut set;
    double weight = 0;
    for (std::size_t at = 0; at < given.rows.size(); ++at) {
      const std::size_t i = given.rows[at];
      if (at < given.scored) is_alone[i] = false;
      if (weights[i] == 0) continue;
      weight += weights[i];
      set.rows.push_back(i);
      if (at < given.scored) ++set.scored;
    }
    if (set.scored > 0 && weight < most_held) sets.push_back(std::move(set));
  }
  // Weights of zero can leave a single set. Some scores are then better than none.
  const bool has_none = sets.empty() && std::ranges::none_of(weights, [&](const double& weight) {
                          return weight > 0 && is_alone[&weight - weights.data()];
                        });
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if ((is_alone[i] || has_none) && weights[i] > 0 && weights[i] < most_held) alone.push_back(i);
  }
}

std::uint64_t hold_out_bytes(const HoldOuts& hold_outs, std::size_t threads, std::size_t more,
                             std::size_t largest) {
  std::vector<std::uint64_t> values;
  std::uint64_t indices = 0;
  for (const HoldOut& set : hold_outs.sets) {
    const std::size_t size = set.rows.size();
    indices += size + 8;
    if (size <= largest) values.push_back(size * (size + more));
  }
  std::ranges::sort(values, std::greater());
  values.resize(std::min(values.size(), threads));
  return sizeof(double) * std::accumulate(values.begin(), values.end(), 2 * indices);
}

void keep_held_out(const Matrix& scores, RidgeFit& fit) {
  fit.held_out_rows.clear();
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    if (!std::isnan(scores(i, 0))) fit.held_out_rows.push_back(i);
  }
  fit.held_out_scores = Matrix(fit.held_out_rows.size(), scores.columns());
  fit.held_out_counts.assign(fit.held_out_rows.size(), 1);
  for (std::size_t at = 0; const std::size_t i : fit.held_out_rows)
    std::ranges::copy(scores.row(i), fit.held_out_scores.row(at++).begin());
}

std::vector<double> target_means(const Matrix& targets, std::span<const double> weights) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<double> means(targets.columns());
  for (std::size_t k = 0; k < means.size(); ++k) {
    // Summing differences keeps the mean of equal targets exact.
    const double origin = targets(0, k);
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) sum += weights[i] * (targets(i, k) - origin);
    means[k] = origin + sum / total;
  }
  return means;
}

double target_unit(const Matrix& targets, std::span<const double> means) {
  double unit = 0;
  for (std::size_t i = 0; i < targets.rows(); ++i) {
    for (std::size_t k = 0; k < means.size(); ++k)
      unit = std::max(unit, std::abs(targets(i, k) - means[k]));
  }
  return unit > 0 ? unit : 1;
}

}  // namespace shapejit::ridge
