#include "shapejit/transform.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "base/fail.hpp"
#include "rdst/features.hpp"
#include "rdst/sampling.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

void check_shapelet(const TransformParts& parts, std::size_t index) {
  const Shapelet& shapelet = parts.shapelets[index];
  const auto require = [index](bool condition, const char* fault) {
    if (!condition) reject("shapelet {} {}", index, fault);
  };
  require(!shapelet.channels.empty(), "has no channels");
  require(std::ranges::adjacent_find(shapelet.channels, std::greater_equal()) ==
              shapelet.channels.end(),
          "has channels that are not in ascending order");
  require(shapelet.channels.back() < parts.flat_limits.size(),
          "has a channel that the series lack");
  require(shapelet.values.size() % shapelet.channels.size() == 0,
          "does not have the same number of values on each channel");
  if (shapelet.length() < 2 || shapelet.length() > limits::max_shapelet_length) {
    reject("shapelet {} has the length {}, not one from 2 to {}", index, shapelet.length(),
           limits::max_shapelet_length);
  }
  require(shapelet.dilation > 0, "has the dilation 0");
  require(shapelet.dilation < parts.min_length && shapelet.span() <= parts.min_length,
          "spans more points than min_length");
  // Rounding to float32 may carry a value just past the limit on input.
  const double greatest = parts.precision == Precision::float64 ? limits::max_value_float64
                                                                : 2 * limits::max_value_float32;
  require(std::ranges::all_of(shapelet.values, [&](double x) { return std::abs(x) <= greatest; }),
          "has a value that is not finite, or too large");
  require(std::abs(shapelet.threshold) <= 1e12 * greatest,
          "has a threshold that is not finite, or too large");
  require(parts.precision != Precision::int16 || !shapelet.normalized ||
              detail::is_z_normalized(shapelet),
          "is flagged as normalized but is not, which precision int16 cannot take");
}

void check_parts(const TransformParts& parts) {
  if (parts.shapelets.empty() || parts.shapelets.size() > limits::max_shapelets) {
    reject("a transform has from 1 to {} shapelets, not {}", limits::max_shapelets,
           parts.shapelets.size());
  }
  if (parts.flat_limits.empty() || parts.flat_limits.size() > limits::max_channels) {
    reject("a transform has a flat limit for each of 1 to {} channels, not {}",
           limits::max_channels, parts.flat_limits.size());
  }
  for (const double limit : parts.flat_limits) {
    if (!std::isfinite(limit) || limit < 0) reject("a flat limit cannot be {}", limit);
  }
  if (parts.min_length > limits::max_series_length) {
    reject("min_length must be at most {}, not {}", limits::max_series_length, parts.min_length);
  }
  if (parts.precision == Precision::automatic)
    reject("a fitted transform's precision cannot be auto");
  for (std::size_t i = 0; i < parts.shapelets.size(); ++i) check_shapelet(parts, i);
}

void check_input(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series) {
  check_values(series, transform.channels(), transform.parts().precision);
  warn_of_short_series(engine, series, transform.parts().min_length);
}

template <class Feature>
void transform_into(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series,
                    std::span<Feature> features) {
  if (features.size() != series.size() * transform.feature_count()) {
    reject("{} series have {} features each, but there is room for {} in all", series.size(),
           transform.feature_count(), features.size());
  }
  check_input(engine, transform, series);
  compute_features(engine, transform, series, {features.data(), transform.feature_count()});
  const bool narrowed =
      sizeof(Feature) < sizeof(double) && transform.parts().precision == Precision::float64;
  if (narrowed && !std::ranges::all_of(features, [](Feature x) { return std::isfinite(x); })) {
    reject("a distance is too large for float: transform into doubles, or scale the data down");
  }
}

}  // namespace

ShapeletTransform ShapeletTransform::fit(const Engine& engine, SeriesBatch series,
                                         std::span<const std::uint32_t> classes,
                                         const TransformOptions& options) {
  ShapeletTransform fitted;
  fitted.plan_ = detail::sample_plan(engine, series, classes, options);
  return fitted;
}

ShapeletTransform::ShapeletTransform(TransformParts parts) {
  check_parts(parts);
  plan_ = std::make_shared<detail::TransformPlan>(std::move(parts));
}

const TransformParts& ShapeletTransform::parts() const {
  return plan_->parts;
}

Matrix ShapeletTransform::transform(const Engine& engine, SeriesBatch series) const {
  Matrix features(series.size(), feature_count());
  transform(engine, series, features.values());
  return features;
}

void ShapeletTransform::transform(const Engine& engine, SeriesBatch series,
                                  std::span<double> features) const {
  transform_into(engine, *this, series, features);
}

void ShapeletTransform::transform(const Engine& engine, SeriesBatch series,
                                  std::span<float> features) const {
  transform_into(engine, *this, series, features);
}

std::vector<double> ShapeletTransform::distance_profile(const Engine& engine, std::size_t shapelet,
                                                        SeriesView series) const {
  if (shapelet >= shapelets().size()) {
    reject("there is no shapelet {}: the transform has {}", shapelet, shapelets().size());
  }
  check_input(engine, *this, {&series, 1});
  return compute_profile(engine, *this, shapelet, series);
}

}  // namespace shapejit
