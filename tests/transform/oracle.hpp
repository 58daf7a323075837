#pragma once

#include <algorithm>
#include <vector>

#include "kernels/reference.hpp"
#include "support/rdst_plan.hpp"

// The transform by its definition, on the scalar reference and none of the code that drives
// kernels.
namespace shapejit::test {

template <class Real>
std::vector<double> oracle_profile_in(const ShapeletTransform& transform, const Shapelet& shapelet,
                                      const SeriesView& series) {
  const TransformParts& parts = transform.parts();
  const std::size_t length = std::max(series.length(), parts.min_length);
  std::vector<Real> twice_over;
  std::vector<Real> flat_limits;
  for (std::size_t c = 0; c < series.channels(); ++c) {
    for (std::size_t t = 0; t < 2 * length; ++t) {
      twice_over.push_back(static_cast<Real>(series(c, std::min(t % length, series.length() - 1))));
    }
    flat_limits.push_back(kernels::reference::flat_limit_from<Real>(parts.flat_limits[c]));
  }
  const auto& plan = test::plan_of(transform);
  const std::size_t length_index =
      std::ranges::find(plan.lengths, shapelet.length()) - plan.lengths.begin();
  const double grid_scale =
      plan.approximation({.normalized = shapelet.normalized, .length_index = length_index});
  const kernels::reference::Shapelet<Real> plain{shapelet.values, shapelet.channels,
                                                 shapelet.dilation, shapelet.normalized,
                                                 static_cast<Real>(grid_scale)};
  std::vector<double> profile(parts.phase_invariance ? length : length - shapelet.span() + 1);
  for (std::size_t p = 0; p < profile.size(); ++p) {
    profile[p] = kernels::reference::distance<Real>(plain, &twice_over[p], 2 * length, flat_limits);
  }
  return profile;
}

inline std::vector<double> oracle_profile(const ShapeletTransform& transform,
                                          const Shapelet& shapelet, const SeriesView& series) {
  return transform.parts().precision == Precision::float64
             ? oracle_profile_in<double>(transform, shapelet, series)
             : oracle_profile_in<float>(transform, shapelet, series);
}

inline Matrix oracle_features(const ShapeletTransform& transform, SeriesBatch series) {
  Matrix features(series.size(), transform.feature_count());
  for (std::size_t i = 0; i < series.size(); ++i) {
    std::size_t column = 0;
    for (const Shapelet& shapelet : transform.shapelets()) {
      const std::vector<double> profile = oracle_profile(transform, shapelet, series[i]);
      const auto nearest = std::ranges::min_element(profile);
      const auto close =
          std::ranges::count_if(profile, [&](double d) { return d < shapelet.threshold; });
      const double unit =
          transform.parts().normalize_output ? static_cast<double>(profile.size()) : 1;
      features(i, column++) = *nearest;
      features(i, column++) = static_cast<double>(nearest - profile.begin()) / unit;
      features(i, column++) = static_cast<double>(close) / unit;
    }
  }
  return features;
}

}  // namespace shapejit::test
