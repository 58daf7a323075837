#pragma once

#include <cstddef>
#include <span>

#include "shapejit/transform.hpp"

// ShapeletTransform::transform in two steps, for callers that check once and then work in blocks.
namespace shapejit {

/// Throws InputError, naming the series, for a wrong channel count, an empty series, or a value
/// that is not finite or too large for `precision`.
void check_values(SeriesBatch series, std::size_t channels, Precision precision);

/// Gives the one warning that counts the series shorter than `min_length`, if there are any.
void warn_of_short_series(const Engine& engine, SeriesBatch series, std::size_t min_length);

/// Both of the above, for one transform.
void check_input(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series);

/// Writes a row of features for each series, which must have passed the checks.
void compute_features(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series,
                      std::span<double> features);
void compute_features(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series,
                      std::span<float> features);

}  // namespace shapejit
