#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/chunks.hpp"
#include "shapejit/series.hpp"

namespace shapejit::detail {

/// What brings a channel's values to where floats hold them well, whatever their unit.
struct ChannelScale {
  double center = 0;
  double factor = 1;

  /// Of a difference of values. Sums of millions of these stay finite.
  float narrowed(double difference) const {
    return static_cast<float>(std::min(std::max(difference * factor, -1e20), 1e20));
  }
};

/// The channels that a block reads, in ascending order.
struct ScaledChannels {
  std::size_t all = 0;
  std::vector<std::uint32_t> read;
  std::vector<ChannelScale> scales = {};

  /// Their scales come from a few hundred values each, since only their magnitude matters.
  static ScaledChannels of(SeriesBatch series, std::span<const std::uint32_t> channels);
  /// The index of a channel among those that are read, or else their number.
  std::uint32_t index_of(std::uint32_t channel) const {
    return std::ranges::find(read, channel) - read.begin();
  }
  void save(ChunkWriter& out) const;
  static ScaledChannels load(ChunkReader& in);
};

}  // namespace shapejit::detail
