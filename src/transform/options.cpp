#include "shapejit/options.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "shapejit/limits.hpp"
#include "transform/lengths.hpp"

namespace shapejit {
namespace {

constexpr std::array<std::string_view, 4> precision_names{"auto", "float64", "float32", "int16"};
constexpr std::size_t default_length = 11;

template <class T>
void require_within(std::string_view name, T value, T least, T greatest) {
  if (value >= least && value <= greatest) return;
  reject("{} must be from {} to {}, not {}", name, least, greatest, value);
}

void require_length(std::string_view name, double length) {
  if (length > 0 && length < 1) return;
  if (length >= 2 && length <= limits::max_shapelet_length && length == std::floor(length)) return;
  reject("{} must be whole numbers from 2 to {}, or fractions between 0 and 1, not {}", name,
         limits::max_shapelet_length, length);
}

std::size_t in_points(double length, std::size_t min_length) {
  if (length >= 1) return static_cast<std::size_t>(length);
  // The nudge keeps 0.29 of 100 points at 29, although the product rounds to just below that.
  const auto points = static_cast<std::size_t>(length * static_cast<double>(min_length) + 1e-9);
  return std::clamp<std::size_t>(points, 2, limits::max_shapelet_length);
}

}  // namespace

std::string_view to_string(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

Precision parse_precision(std::string_view name) {
  const auto* found = std::ranges::find(precision_names, name);
  if (found == precision_names.end()) {
    reject("precision must be auto, float64, float32 or int16, not '{}'", name);
  }
  return static_cast<Precision>(found - precision_names.begin());
}

void TransformOptions::validate() const {
  require_within<std::size_t>("max_shapelets", max_shapelets, 1, limits::max_shapelets);
  for (const double length : shapelet_lengths) require_length("shapelet_lengths", length);
  if (shapelet_lengths_bounds) {
    if (!shapelet_lengths.empty())
      reject("give shapelet_lengths or shapelet_lengths_bounds, not both");
    for (const double bound : *shapelet_lengths_bounds)
      require_length("shapelet_lengths_bounds", bound);
  }
  require_within("lengths_bounds_reduction", lengths_bounds_reduction, 0.0, 1.0);
  require_within("proba_normalization", proba_normalization, 0.0, 1.0);
  for (const double percentile : threshold_percentiles) {
    require_within("threshold_percentiles", percentile, 0.0, 100.0);
  }
  if (threshold_percentiles[0] > threshold_percentiles[1]) {
    reject("threshold_percentiles must be in ascending order, not {} and {}",
           threshold_percentiles[0], threshold_percentiles[1]);
  }
  require_within("alpha_similarity", alpha_similarity, 0.0, 1.0);
  if (max_channels)
    require_within<std::size_t>("max_channels", *max_channels, 1, limits::max_channels);
  require_within("n_samples", n_samples, 0.0, 1.0);
  if (n_samples == 0)
    reject("n_samples is the share of the series to sample from, and cannot be 0");
  if (min_length)
    require_within<std::size_t>("min_length", *min_length, 2, limits::max_series_length);
}

std::vector<std::size_t> requested_lengths(const TransformOptions& options,
                                           std::size_t min_length) {
  std::vector<std::size_t> lengths;
  if (const auto& bounds = options.shapelet_lengths_bounds) {
    const std::size_t least = in_points((*bounds)[0], min_length);
    const std::size_t greatest = in_points((*bounds)[1], min_length);
    if (least > greatest) {
      reject("shapelet_lengths_bounds must be in ascending order, not {} and {} points", least,
             greatest);
    }
    const auto all = static_cast<double>(greatest - least + 1);
    const auto kept =
        static_cast<std::size_t>(std::round(all * (1 - options.lengths_bounds_reduction)));
    if (kept <= 1) return {(least + greatest) / 2};
    for (std::size_t i = 0; i < kept; ++i) {
      lengths.push_back(least + (i * (greatest - least) + (kept - 1) / 2) / (kept - 1));
    }
  }
  for (const double length : options.shapelet_lengths)
    lengths.push_back(in_points(length, min_length));
  if (lengths.empty())
    lengths.push_back(std::clamp<std::size_t>(min_length / 2, 2, default_length));
  return lengths;
}

}  // namespace shapejit
