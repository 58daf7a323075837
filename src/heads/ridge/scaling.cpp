#include "ridge/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/vectorized.hpp"

namespace shapejit::ridge {
namespace {

/// Four rows at a time, so that the sums are not what the time goes to. The first row stands in for
/// those past the end, and adds nothing.
template <class Feature>
[[gnu::always_inline]] inline void sum_differences_of(const In<Feature>& features,
                                                      double* __restrict sums,
                                                      double* __restrict squares,
                                                      double* __restrict peaks) {
  for (Index i = 1; i < features.rows(); i += 4) {
    const Feature* rows[4];
    for (Index k = 0; k < 4; ++k)
      rows[k] = features.row(i + k < features.rows() ? i + k : 0).data();
    for (Index k = i + 4; k < std::min(i + 8, features.rows()); ++k)
      fetch_row(features.row(k).data(), features.cols());
    for (Index j = 0; j < features.cols(); ++j) {
      double sum = sums[j];
      double square_sum = squares[j];
      double peak = peaks[j];
#pragma GCC unroll 4
      for (const Feature* row : rows) {
        const double difference = static_cast<double>(row[j]) - features.data()[j];
        const double square = difference * difference;
        sum += difference;
        square_sum += square;
        peak = square > peak ? square : peak;
      }
      sums[j] = sum;
      squares[j] = square_sum;
      peaks[j] = peak;
    }
  }
}

SHAPEJIT_VECTORIZED void sum_differences(const In<double>& features, double* sums, double* squares,
                                         double* peaks) {
  sum_differences_of(features, sums, squares, peaks);
}

SHAPEJIT_VECTORIZED void sum_differences(const In<float>& features, double* sums, double* squares,
                                         double* peaks) {
  sum_differences_of(features, sums, squares, peaks);
}

}  // namespace

// One pass over the differences from the first row. That row is at most √n deviations from the
// mean, so the cancellation costs no more than a factor of n in relative error.
template <class Feature>
std::vector<double> measure_columns(const In<Feature>& features, double* means,
                                    double* deviations) {
  std::fill_n(means, features.cols(), 0.0);
  std::fill_n(deviations, features.cols(), 0.0);
  std::vector<double> reaches(features.cols());
  sum_differences(features, means, deviations, reaches.data());
  const auto rows = static_cast<double>(features.rows());
  for (Index j = 0; j < features.cols(); ++j) {
    const double shift = means[j] / rows;
    deviations[j] = std::sqrt(std::max(deviations[j] / rows - shift * shift, 0.0));
    means[j] = features(0, j) + shift;
    reaches[j] = std::sqrt(reaches[j]) + std::abs(means[j] - features(0, j));
  }
  return reaches;
}

template std::vector<double> measure_columns(const In<double>&, double*, double*);
template std::vector<double> measure_columns(const In<float>&, double*, double*);

double settle_scale(double mean, double& deviation, Index rows, double noise_level) {
  // The second bound is scikit-learn's.
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  if (deviation > std::max(noise_level, static_cast<double>(rows) * epsilon * std::abs(mean))) {
    return 1 / deviation;
  }
  deviation = 1;
  return 0;
}

void unstandardize(RidgeFit& fit, const Standardization& standardization) {
  const Index columns = std::ssize(standardization.factors);
  const double* factors = standardization.factors.data();
  fit.deviations.resize(columns);
  for (Index j = 0; j < columns; ++j) fit.deviations[j] = factors[j] == 0 ? 0 : 1 / factors[j];
  LinearModel& linear = fit.linear;
  linear.bound = standardization.bound;
  for (std::size_t k = 0; k < linear.intercepts.size(); ++k) {
    double* weights = linear.weights.row(k).data();
    for (Index j = 0; j < columns; ++j) weights[j] = factors[j] == 0 ? 0 : weights[j] * factors[j];
    linear.intercepts[k] -= mapped(weights, 1, columns)
                                .cwiseProduct(mapped(standardization.centers.data(), 1, columns))
                                .sum();
  }
}

}  // namespace shapejit::ridge
