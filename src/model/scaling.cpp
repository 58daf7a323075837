#include "model/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace shapejit::model {
namespace {

SHAPEJIT_VECTORIZED void sum_differences(Dense<const double> features, double* __restrict sums,
                                         double* __restrict squares) {
  for (std::size_t i = 1; i < features.rows; ++i) {
    const double* row = features.row(i);
    for (std::size_t j = 0; j < features.columns; ++j) {
      const double difference = row[j] - features.data[j];
      sums[j] += difference;
      squares[j] += difference * difference;
    }
  }
}

/// By how much normalizing magnifies the rounding of a window like the one that gave the shapelet.
double magnification(const Shapelet& shapelet, const TransformParts& parts, SeriesBatch series) {
  if (!shapelet.origin || shapelet.origin->series >= series.size()) return 1;
  const SeriesView& source = series[shapelet.origin->series];
  const std::size_t period = std::max(source.length(), parts.min_length);
  const std::size_t length = shapelet.length();
  double most = 1;
  for (const std::uint32_t channel : shapelet.channels) {
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (std::size_t j = 0, time = shapelet.origin->start; j < length; ++j) {
      const double value = source(channel, std::min(time, source.length() - 1));
      low = std::min(low, value);
      high = std::max(high, value);
      time += shapelet.dilation;
      if (time >= period) time -= period;
    }
    const double spread = std::max((high - low) / 2, parts.flat_limits[channel]);
    if (spread > 0) most = std::max(most, std::max(high, -low) / spread);
  }
  return most;
}

}  // namespace

// One pass over the differences from the first row. That row is at most √n deviations from the
// mean, so the cancellation costs no more than a factor of n in relative error.
void measure_columns(Dense<const double> features, double* means, double* deviations) {
  std::fill_n(means, features.columns, 0.0);
  std::fill_n(deviations, features.columns, 0.0);
  sum_differences(features, means, deviations);
  const auto rows = static_cast<double>(features.rows);
  for (std::size_t j = 0; j < features.columns; ++j) {
    const double shift = means[j] / rows;
    deviations[j] = std::sqrt(std::max(deviations[j] / rows - shift * shift, 0.0));
    means[j] = features(0, j) + shift;
  }
}

double settle_scale(double mean, double& deviation, std::size_t rows, double noise_level) {
  // The second bound is scikit-learn's.
  constexpr double epsilon = std::numeric_limits<double>::epsilon();
  if (deviation > std::max(noise_level, static_cast<double>(rows) * epsilon * std::abs(mean))) {
    return 1 / deviation;
  }
  deviation = 1;
  return 0;
}

void recenter(LinearModel& linear, std::size_t output, const Standardization& standardization) {
  double shift = 0;
  for (std::size_t j = 0; j < linear.means.size(); ++j) {
    double& weight = linear.weights(output, j);
    if (standardization.factors[j] == 0) weight = 0;
    shift += weight * (standardization.centers[j] - linear.means[j]) * standardization.factors[j];
  }
  linear.intercepts[output] -= shift;
}

// Positions and counts are exact. A distance is small where a window is like the shapelet, so its
// rounding is in proportion to the shapelet's values.
std::vector<double> noise_levels(const ShapeletTransform& transform, SeriesBatch series) {
  const TransformParts& parts = transform.parts();
  const bool narrow =
      parts.precision != Precision::float64 || std::ranges::any_of(series, &SeriesView::is_float32);
  const double rounding =
      2 * (narrow ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon());
  constexpr double most_normalized_rounding = 1e-3;

  std::vector<double> levels(transform.feature_count());
  for (std::size_t i = 0; i < parts.shapelets.size(); ++i) {
    const Shapelet& shapelet = parts.shapelets[i];
    double& level = levels[ShapeletTransform::features_per_shapelet * i];
    if (shapelet.normalized) {
      const double each = 2 * rounding * magnification(shapelet, parts, series);
      level =
          static_cast<double>(shapelet.values.size()) * std::min(each, most_normalized_rounding);
    } else {
      for (const double value : shapelet.values) level += rounding * std::abs(value) / 4;
    }
  }
  return levels;
}

}  // namespace shapejit::model
