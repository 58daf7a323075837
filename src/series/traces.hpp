#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/stage.hpp"
#include "shapejit/series.hpp"

// What is needed of series to find their copies and overlaps: two bytes for each point in time, and
// some for each series. Traces are plain bytes, so those of several processes can be joined.
namespace shapejit::series {

inline constexpr std::size_t symbol_count = 64;
using Symbols = std::span<const std::uint8_t>;
/// A series with each channel z-normalized, folded with random signs. It has a norm of 16,000.
using Sketch = std::array<std::int16_t, 64>;

struct Trace {
  std::uint64_t digest;  ///< Of all values.
  std::size_t length;
  Sketch sketch;
  Symbols steps;  ///< For each point, a hash of the step to the next.
  /// For each point, a hash of how the next two go on. It is the same in any unit and at any
  /// offset.
  Symbols shapes;
};

/// The symbols are those of the first `most_points` of each series.
std::vector<std::uint8_t> write_traces(const Stage& stage, SeriesBatch series,
                                       std::size_t most_points = SIZE_MAX);

/// They point into `bytes`. Throws InputError if those are cut short.
std::vector<Trace> read_traces(std::span<const std::uint8_t> bytes);

/// All, or the first half where the memory limit leaves no room for more. Throws InputError if
/// those traces and the search among them do not fit either.
std::size_t points_to_trace(const RunOptions& run, SeriesBatch series);

}  // namespace shapejit::series
