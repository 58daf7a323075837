#pragma once

#include <cstddef>
#include <vector>

// Quantiles of intervals that halve, after QUANT (Dempster, Schmidt and Webb, 2024).
namespace shapejit::quantiles {

/// So many tracks are sorted at once, one in each lane.
inline constexpr std::size_t lane_count = 8;

/// Level l has 2^l intervals, and those that lie halfway between them.
struct Intervals {
  static constexpr std::size_t most_length = 1 << 16;
  static constexpr std::size_t most_levels = 6;

  std::size_t length = 1;  ///< Of a usual track.
  std::size_t levels = 1;

  /// Tracks of any length are read at so many even steps: the next power of two.
  std::size_t points() const;
  std::size_t count_at(std::size_t level) const;
  /// Of each interval of the level. They are evenly spaced from the least value to the greatest,
  /// and every second one is less the interval's mean. A single one is the median.
  std::size_t quantiles_at(std::size_t level) const;
  std::size_t columns() const;

  /// `values` has points() rows of lanes, and room for twice as many after them. Writes columns()
  /// rows of lanes: the deepest level first, and each level's intervals in the order of time.
  void measure(float* values, float* features) const;
};

}  // namespace shapejit::quantiles
