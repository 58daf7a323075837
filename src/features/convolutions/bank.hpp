#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "block/channel_scale.hpp"

// Fixed filters of nine taps, after MiniRocket (Dempster, Schmidt and Webb, 2021), with three of
// the statistics of MultiRocket (Tan, Dempster, Bergmeir and Webb, 2022).
namespace shapejit::convolutions {

inline constexpr std::size_t tap_count = 9;
/// A filter is compared with so many levels at once, one in each lane.
inline constexpr std::size_t level_count = 8;
inline constexpr std::array statistic_names{"share", "place", "excess"};
inline constexpr std::size_t columns_each = level_count * statistic_names.size();

/// The sum of three taps, less a third of the sum of all.
struct Filter {
  std::array<std::uint8_t, 3> taps;
  std::array<float, level_count> levels;
};

/// The positions from `first` to before `end`, at which the middle tap lies.
struct Positions {
  std::size_t first;
  std::size_t end;
};

/// Filters that run over one track: a sum of channels with signs, or its difference.
struct Bank {
  static constexpr std::size_t size = 8;
  static constexpr std::size_t most_dilation = 1 << 16;

  std::vector<std::uint32_t> added;  ///< Indices among the channels that the block reads.
  std::vector<std::uint32_t> subtracted;
  bool differences = false;
  std::size_t dilation = 1;
  /// Whether the taps may lie beyond the ends, where the track is 0.
  bool padded = true;
  std::size_t stride = 1;  ///< From one position that counts to the next.
  std::array<Filter, size> filters = {};

  std::size_t reach() const { return tap_count / 2 * dilation; }
};

/// What a bank needs of one series. It keeps its memory from one to the next.
class Track {
 public:
  /// Brings a channel to floats, as that with this index. All of a series have the same length.
  void read(const SeriesView& series, std::size_t channel, detail::ChannelScale scale,
            std::size_t index);
  /// From the channels that were read. A track too short for an unpadded bank has its middle.
  Positions mix(const Bank& bank);

  // These are for the bank that was mixed last.
  float output(const Bank& bank, const Filter& filter, std::size_t position) const;
  /// Writes for each filter and level: the share of the positions whose output is above it, their
  /// mean place from 0 to 1, and their mean excess.
  void measure(const Bank& bank, Positions positions, float* features) const;

 private:
  std::size_t length_ = 0;
  std::vector<float> channels_;
  std::vector<float> padded_;
};

}  // namespace shapejit::convolutions
