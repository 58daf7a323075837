// A member may know one class well and another not at all, and ridges slight the rare ones.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/stacking.hpp"

namespace shapejit::model {
namespace {

/// What it costs in log-likelihood, twice over, to change by 1 a member's weight for one class,
constexpr double slope_pull = 10;
/// and a class's logit.
constexpr double offset_pull = 4;
constexpr double settled_shift = 0.02;

/// A multinomial logistic regression that starts from the stack, and is improved class by class.
class Corrector {
 public:
  Corrector(const Trials& trials, std::span<const double> temperatures,
            std::span<const std::uint32_t> classes, std::span<const double> weights)
      : trials_(trials),
        temperatures_(temperatures),
        classes_(classes),
        weights_(weights),
        total_(std::accumulate(trials.weights.begin(), trials.weights.end(), 0.0)),
        changes_(trials.scores[0].columns(), weights.size() + 1),
        odds_(classes.size(), changes_.rows()),
        sums_(classes.size()) {
    for (std::size_t m = 0; m < weights.size(); ++m)
      add_weighted(trials.scores[m], weights[m] / temperatures[m], odds_);
    for (std::size_t i = 0; i < classes.size(); ++i) {
      const double greatest = std::ranges::max(odds_.row(i));
      for (double& own : odds_.row(i)) sums_[i] += own = std::exp(std::max(own - greatest, -100.0));
    }
  }

  /// For each member the change of its weight, and last that of the logit.
  std::span<const double> changes(std::size_t k) const { return changes_.row(k); }
  double mean_logit(std::size_t member, std::size_t k) const {
    double sum = 0;
    for (std::size_t i = 0; i < classes_.size(); ++i)
      sum += trials_.weights[i] * trials_.scores[member](i, k);
    return sum / total_ / temperatures_[member];
  }

  /// One step of Newton's method, which changes no logit by more than 1. Returns the largest
  /// change that it aimed at.
  double improve(std::size_t k) {
    const std::size_t members = weights_.size();
    Matrix inputs(classes_.size(), members + 1);
    std::vector<double> step(members + 1);
    std::vector<double> least(members + 1, -INFINITY);
    for (std::size_t m = 0; m <= members; ++m) {
      const bool is_used = m < members && weights_[m] > 0;
      const double mean = is_used ? mean_logit(m, k) : 0;
      for (std::size_t i = 0; i < classes_.size(); ++i)
        inputs(i, m) = is_used        ? trials_.scores[m](i, k) / temperatures_[m] - mean
                       : m == members ? 1
                                      : 0;
      if (m < members) least[m] = -weights_[m] - changes_(k, m);
    }
    const auto [curvature, aim] = expansion(k, inputs);
    step = least_of_quadratic(curvature, aim, step, least);

    std::vector<double> shifts(classes_.size());
    double aimed = 0;
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      shifts[i] = std::inner_product(step.begin(), step.end(), &inputs(i, 0), 0.0);
      aimed = std::max(aimed, std::abs(shifts[i]));
    }
    const double longest = std::max(aimed, 1.0);
    for (std::size_t m = 0; m <= members; ++m) changes_(k, m) += step[m] / longest;
    for (std::size_t i = 0; i < shifts.size(); ++i) {
      const double more = odds_(i, k) * (std::exp(shifts[i] / longest) - 1);
      odds_(i, k) += more;
      sums_[i] += more;
    }
    return aimed;
  }

 private:
  std::pair<Matrix, std::vector<double>> expansion(std::size_t k, const Matrix& inputs) const {
    const std::size_t size = inputs.columns();
    Matrix curvature(size, size);
    std::vector<double> aim(size);
    for (std::size_t m = 0; m < size; ++m) {
      curvature(m, m) = m + 1 < size ? slope_pull : offset_pull;
      aim[m] = -curvature(m, m) * changes_(k, m);
    }
    const double doubt = 1 / (total_ + 2);
    for (std::size_t i = 0; i < classes_.size(); ++i) {
      const double chance = std::clamp(odds_(i, k) / sums_[i], 0.0, 1.0);
      const double truth =
          classes_[i] == k ? 1 - doubt : doubt / static_cast<double>(changes_.rows() - 1);
      for (std::size_t a = 0; a < size; ++a) {
        const double input = trials_.weights[i] * inputs(i, a);
        aim[a] += input * (truth - chance);
        for (std::size_t b = 0; b < size; ++b)
          curvature(a, b) += input * chance * (1 - chance) * inputs(i, b);
      }
    }
    return {std::move(curvature), std::move(aim)};
  }

  const Trials& trials_;
  std::span<const double> temperatures_;
  std::span<const std::uint32_t> classes_;
  std::span<const double> weights_;
  double total_;
  Matrix changes_;
  Matrix odds_;  ///< The chances of each series' classes, times its entry of sums_.
  std::vector<double> sums_;
};

}  // namespace

Corrections corrections_for(const Trials& trials, std::span<const double> temperatures,
                            std::span<const std::uint32_t> classes, std::span<const double> shares,
                            double temperature) {
  const std::size_t members = shares.size();
  const std::size_t count = trials.scores[0].columns();
  Corrections all{Matrix(members, count), std::vector<double>(count)};
  std::ranges::fill(all.gains.values(), 1);
  std::vector<double> weights(members);
  for (std::size_t m = 0; m < members; ++m) weights[m] = shares[m] * temperatures[m] / temperature;
  Corrector corrector(trials, temperatures, classes, weights);
  for (std::size_t left = std::clamp<std::size_t>(2000 / count, 8, 100); left > 0; --left) {
    double largest = 0;
    for (std::size_t k = 0; k < count; ++k) largest = std::max(largest, corrector.improve(k));
    if (largest < settled_shift) break;
  }
  for (std::size_t k = 0; k < count; ++k) {
    double offset = corrector.changes(k).back();
    for (std::size_t m = 0; m < members; ++m) {
      if (weights[m] == 0) continue;
      all.gains(m, k) = in_whole_steps(1 + corrector.changes(k)[m] / weights[m]);
      offset -= (all.gains(m, k) - 1) * weights[m] * corrector.mean_logit(m, k);
    }
    all.offsets[k] = temperature * in_whole_steps(offset);
  }
  if (count != 2) return all;
  Corrections second{Matrix(members, 1), {(all.offsets[1] - all.offsets[0]) / 2}};
  for (std::size_t m = 0; m < members; ++m)
    second.gains(m, 0) = (all.gains(m, 0) + all.gains(m, 1)) / 2;
  return second;
}

}  // namespace shapejit::model
