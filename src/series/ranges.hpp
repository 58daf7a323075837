#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "shapejit/series.hpp"

// How far a series lies outside of what a model was trained on. Its bounded features do not show
// that: most are normalized, and the others only stop growing.
namespace shapejit::series {

struct Range {
  double low = 0;
  double high = 0;
  double unit = 1;  ///< Of a distance from the range.

  bool operator==(const Range&) const = default;
};

/// Where the training series of one channel lie.
struct ChannelRanges {
  std::uint32_t channel = 0;
  Range level;   ///< A series' mean.
  Range spread;  ///< Its mean distance from that.

  bool operator==(const ChannelRanges&) const = default;
};

std::pair<double, double> level_and_spread(const SeriesView& series, std::size_t channel);

/// A channel that is the same in all series and at all times has none.
std::vector<ChannelRanges> learn_ranges(SeriesBatch series);
/// So that they hold more training series too.
void widen_ranges(std::span<ChannelRanges> ranges, SeriesBatch series);

/// 1 within the ranges. Outside, 1 / (1 + d²), where d² is the squared distance from them, averaged
/// over the channels.
double trust_in(const SeriesView& series, std::span<const ChannelRanges> ranges);

}  // namespace shapejit::series
