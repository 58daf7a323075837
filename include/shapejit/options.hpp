#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace shapejit {

/// The arithmetic of the distances. Each gives the same bits on every CPU.
enum class Precision {
  automatic,  ///< float32 if every training series is, otherwise float64. Spelled "auto".
  float64,
  float32,
  int16,  ///< Approximate: normalized shapelets are compared on a 16-bit grid, the rest in float32.
};

std::string_view to_string(Precision precision);

/// How ridge is solved. docs/models.md describes each.
enum class Solver {
  automatic,  ///< The cheapest for the data's shape that fits the memory. Spelled "auto".
  exact,
  iterative,
};

/// How RDST's shapelets are sampled. docs/options.md defines each option.
struct TransformOptions {
  /// For `min_length`: the median length of the training series. Spelled "median".
  static constexpr std::size_t median = SIZE_MAX;

  std::size_t max_shapelets = 10'000;
  /// Whole numbers of points, or fractions (below 1) of `min_length`. Empty means 11, or half of
  /// `min_length` where that is less.
  std::vector<double> shapelet_lengths;
  /// In place of `shapelet_lengths`: the least and the greatest length, as points or fractions.
  std::optional<std::array<double, 2>> shapelet_lengths_bounds;
  /// The share of the lengths within the bounds that is left out, evenly.
  double lengths_bounds_reduction = 0.5;
  double proba_normalization = 0.8;
  std::array<double, 2> threshold_percentiles = {5, 10};
  double alpha_similarity = 0.5;
  bool use_prime_dilations = false;
  /// Windows wrap around the end of the series.
  bool phase_invariance = false;
  /// Each shapelet uses a random subset of at most this many channels. Unset means all channels.
  std::optional<std::size_t> max_channels;
  /// The share of each class's series that shapelets are drawn from.
  double n_samples = 1.0;
  /// Shorter series are extended by their last value. Unset means the median.
  std::optional<std::size_t> min_length;
  /// Positions and counts are divided by the number of windows.
  bool normalize_output = false;
  Precision precision = Precision::automatic;
  std::uint64_t seed = 0;
  /// Of the ridge behind the transform, if there is one.
  Solver solver = Solver::automatic;

  bool operator==(const TransformOptions&) const = default;
};

/// All that the pooled model leaves to choose.
struct PooledOptions {
  std::size_t max_shapelets = 12'288;
  std::uint64_t seed = 0;
  Solver solver = Solver::automatic;
};

}  // namespace shapejit
