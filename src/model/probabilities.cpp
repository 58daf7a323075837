#include "model/probabilities.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace shapejit::model {
namespace {

void softmax(std::span<double> scores, double temperature) {
  const double greatest = std::ranges::max(scores);
  double total = 0;
  for (double& score : scores) total += score = std::exp((score - greatest) / temperature);
  for (double& score : scores) score /= total;
}

}  // namespace

Matrix class_scores(Matrix scores) {
  if (scores.columns() != 1) return scores;
  Matrix both(scores.rows(), 2);
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    both(i, 0) = -scores(i, 0);
    both(i, 1) = scores(i, 0);
  }
  return both;
}

void apply_softmax(Matrix& scores, double temperature) {
  for (std::size_t i = 0; i < scores.rows(); ++i) softmax(scores.row(i), temperature);
}

Matrix logarithms_of(Matrix probabilities) {
  for (double& value : probabilities.values()) value = std::log(std::max(value, 1e-300));
  return probabilities;
}

std::vector<std::uint32_t> best_classes(const Matrix& scores) {
  std::vector<std::uint32_t> classes(scores.rows());
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    const auto row = scores.row(i);
    classes[i] = static_cast<std::uint32_t>(std::ranges::max_element(row) - row.begin());
  }
  return classes;
}

double fit_temperature(const Matrix& scores, std::span<const std::uint32_t> classes,
                       std::span<const double> weights, double distinct_share) {
  if (scores.rows() == 0) return 1;
  // n right answers out of n earn a confidence of (n + 1) / (n + 2), not certainty. Without that
  // doubt the best temperature would be 0 whenever no held-out series is wrong.
  const double doubt = 1 / (distinct_share * static_cast<double>(scores.rows()) + 2);
  const std::size_t stride = scores.values().size() / 200'000 + 1;  // Bounds the time it takes.
  const auto others = static_cast<double>(scores.columns() - 1);
  std::vector<double> chances(scores.columns());

  // The loss is convex in 1 / temperature, and its slope there is the score that the model expects
  // less the score of the truth.
  const auto is_too_cold = [&](double temperature) {
    double slope = 0;
    for (std::size_t i = 0; i < scores.rows(); i += stride) {
      const auto row = scores.row(i);
      std::ranges::copy(row, chances.begin());
      softmax(chances, temperature);
      const double right = row[classes[i]];
      const double wrong = (std::accumulate(row.begin(), row.end(), 0.0) - right) / others;
      const double expected = std::inner_product(row.begin(), row.end(), chances.begin(), 0.0);
      slope += weights[i] * (expected - std::lerp(right, wrong, doubt));
    }
    return slope > 0;
  };
  double cold = 1e-6;
  double hot = 1e2;
  for (int step = 0; step < 20; ++step) {
    const double middle = std::sqrt(cold * hot);
    (is_too_cold(middle) ? cold : hot) = middle;
  }
  return hot;
}

}  // namespace shapejit::model
