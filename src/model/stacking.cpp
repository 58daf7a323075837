#include "model/stacking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/probabilities.hpp"

namespace shapejit::model {
namespace {

using Weights = std::vector<double>;

/// What it costs in log-likelihood, twice over, to move the weights by 1 from the prior's shares.
constexpr double pull = 8;
/// A member with less is not worth its time.
constexpr double least_share = 0.02;

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

Weights shares_of(Weights weights) {
  const double total = sum_of(weights);
  for (double& weight : weights) weight /= total;
  return weights;
}

/// P, such that w'Pw is `pull` times the squared distance of w from the prior at its own scale.
Matrix penalty_for(const Weights& priors) {
  const Weights prior = shares_of(priors);
  const double square = std::inner_product(prior.begin(), prior.end(), prior.begin(), 0.0);
  Matrix penalty(prior.size(), prior.size());
  for (std::size_t a = 0; a < prior.size(); ++a) {
    for (std::size_t b = 0; b < prior.size(); ++b)
      penalty(a, b) = pull * ((a == b ? 1 : 0) - prior[a] - prior[b] + square);
  }
  return penalty;
}

double row_times(const Matrix& matrix, std::size_t row, const Weights& weights) {
  return std::inner_product(weights.begin(), weights.end(), matrix.row(row).begin(), 0.0);
}

/// Of the held-out scores about each column's mean.
double spread_of(const Matrix& scores) {
  Weights means(scores.columns());
  for (std::size_t at = 0; at < scores.values().size(); ++at)
    means[at % means.size()] += scores.values()[at] / static_cast<double>(scores.rows());
  double sum = 0;
  for (std::size_t at = 0; at < scores.values().size(); ++at)
    sum += std::abs(scores.values()[at] - means[at % means.size()]);
  return sum;
}

Weights settled(Weights weights, const Weights& priors) {
  weights = shares_of(sum_of(weights) > 1e-100 ? weights : priors);
  for (double& weight : weights) weight = weight < least_share ? 0 : in_whole_steps(weight);
  return shares_of(std::move(weights));
}

/// The negated log-likelihood of the true classes, under the softmax of a sum of logits.
class Likelihood {
 public:
  Likelihood(const Trials& trials, std::span<const double> temperatures,
             std::span<const std::uint32_t> classes)
      : trials_(trials), temperatures_(temperatures), classes_(classes) {}

  struct Expansion {
    double loss = 0;
    Weights slope;
    Matrix curvature;
  };

  Expansion at(const Weights& weights) const {
    const std::size_t members = weights.size();
    const std::size_t count = trials_.scores[0].columns();
    // As for a temperature, no series is certain, and only so many scores are read.
    const double doubt = 1 / (sum_of(trials_.weights) + 2);
    const std::size_t stride = trials_.scores[0].values().size() / 500'000 + 1;
    Expansion all{0, Weights(members), Matrix(members, members)};
    Matrix logits(members, count);
    Matrix chances(1, count);
    for (std::size_t i = 0; i < classes_.size(); i += stride) {
      const double weight = trials_.weights[i] * static_cast<double>(stride);
      std::ranges::fill(chances.values(), 0);
      for (std::size_t m = 0; m < members; ++m) {
        for (std::size_t k = 0; k < count; ++k)
          chances(0, k) += weights[m] * (logits(m, k) = trials_.scores[m](i, k) / temperatures_[m]);
      }
      const auto of_truth = [&](std::span<const double> row) {
        const double right = row[classes_[i]];
        return std::lerp(right, (sum_of(row) - right) / static_cast<double>(count - 1), doubt);
      };
      const double shortfall = std::ranges::max(chances.values()) - of_truth(chances.values());
      apply_softmax(chances, 1);
      all.loss += weight * (shortfall - std::log(std::ranges::max(chances.values())));
      for (std::size_t m = 0; m < members; ++m) {
        const auto row = logits.row(m);
        const double expected = std::inner_product(row.begin(), row.end(), &chances(0, 0), 0.0);
        for (double& logit : row) logit -= expected;
        all.slope[m] -= weight * of_truth(row);
        for (std::size_t other = 0; other <= m; ++other) {
          double sum = 0;
          for (std::size_t k = 0; k < count; ++k) sum += chances(0, k) * row[k] * logits(other, k);
          all.curvature(other, m) = all.curvature(m, other) += weight * sum;
        }
      }
    }
    return all;
  }

 private:
  const Trials& trials_;
  std::span<const double> temperatures_;
  std::span<const std::uint32_t> classes_;
};

}  // namespace

Weights least_of_quadratic(const Matrix& curvature, const Weights& aim, Weights start,
                           const Weights& least) {
  for (int sweep = 0; sweep < 1000; ++sweep) {
    double moved = 0;
    double size = 0;
    for (std::size_t m = 0; m < start.size(); ++m) {
      const double step =
          std::max((aim[m] - row_times(curvature, m, start)) / (curvature(m, m) + 1e-9),
                   least[m] - start[m]);
      moved += std::abs(step);
      size += std::abs(start[m] += step);
    }
    if (moved <= 1e-6 * size) break;
  }
  return start;
}

void add_weighted(const Matrix& scores, double weight, Matrix& all) {
  for (std::size_t i = 0; i < all.values().size(); ++i)
    all.values()[i] += weight * scores.values()[i];
}

Weights weights_for_classes(const Trials& trials, std::span<const double> temperatures,
                            std::span<const std::uint32_t> classes) {
  const Likelihood likelihood(trials, temperatures, classes);
  const Matrix penalty = penalty_for(trials.priors);
  const auto penalized = [&](const Weights& weights) {
    Likelihood::Expansion own = likelihood.at(weights);
    for (std::size_t m = 0; m < weights.size(); ++m)
      own.loss += weights[m] * row_times(penalty, m, weights) / 2;
    return own;
  };
  // Newton's method, whose steps are halved where they go too far.
  Weights weights = shares_of(trials.priors);
  Likelihood::Expansion here = penalized(weights);
  for (int step = 0; step < 6 && !classes.empty(); ++step) {
    Weights aim(weights.size());
    for (std::size_t m = 0; m < aim.size(); ++m)
      aim[m] = row_times(here.curvature, m, weights) - here.slope[m];
    Matrix curvature = penalty;
    add_weighted(here.curvature, 1, curvature);
    Weights next = least_of_quadratic(curvature, aim, weights, Weights(aim.size()));
    Likelihood::Expansion there = penalized(next);
    for (int halving = 0; halving < 8 && there.loss > here.loss + 1e-3; ++halving) {
      std::ranges::transform(weights, next, next.begin(),
                             [](double a, double b) { return (a + b) / 2; });
      there = penalized(next);
    }
    const double gain = here.loss - there.loss;
    weights = std::move(next);
    here = std::move(there);
    if (gain < 0.01) break;
  }
  for (std::size_t m = 0; m < weights.size(); ++m) weights[m] /= temperatures[m];
  // The prior keeps a member whose scores hardly vary, although they can change nothing.
  Weights effects = weights;
  for (std::size_t m = 0; m < weights.size(); ++m) effects[m] *= spread_of(trials.scores[m]);
  for (std::size_t m = 0; m < weights.size(); ++m) {
    if (effects[m] < least_share * sum_of(effects)) weights[m] = 0;
  }
  return settled(std::move(weights), trials.priors);
}

Weights weights_for_targets(const Trials& trials, const Matrix& targets) {
  const std::size_t members = trials.scores.size();
  Matrix curvature = penalty_for(trials.priors);
  Weights errors(members);
  for (std::size_t k = 0; k < targets.columns(); ++k) {
    Matrix products(members, members);
    for (std::size_t i = 0; i < targets.rows(); ++i) {
      for (std::size_t m = 0; m < members; ++m) errors[m] = trials.scores[m](i, k) - targets(i, k);
      for (std::size_t at = 0; at < members * members; ++at)
        products.values()[at] += trials.weights[i] * errors[at / members] * errors[at % members];
    }
    // Each target's errors count in units of the best member's.
    double least = INFINITY;
    double most = 0;
    for (std::size_t m = 0; m < members; ++m) {
      least = std::min(least, products(m, m));
      most = std::max(most, products(m, m));
    }
    if (most > 1e-280 && most < INFINITY)
      add_weighted(products,
                   sum_of(trials.weights) / static_cast<double>(targets.columns()) /
                       std::max(least, 1e-6 * most),
                   curvature);
  }
  // The best weights that add up to 1 are a multiple of these.
  const Weights zeros(members);
  return settled(least_of_quadratic(curvature, Weights(members, 1), zeros, zeros), trials.priors);
}

}  // namespace shapejit::model
