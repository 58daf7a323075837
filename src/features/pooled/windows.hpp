#pragma once

#include "pooled/panels.hpp"

namespace shapejit::pooled {

/// What one channel of a series is measured by, in units of its ChannelScale.
struct SeriesScale {
  SeriesScale(const SeriesView& series, std::size_t channel, const ChannelScale& scale);

  /// About the series' own mean, so that float32 loses nothing to an offset.
  float centered(double value) const {
    return static_cast<float>(std::clamp((value - mean) * inverse, -largest, largest));
  }

  static constexpr double largest = 1e15;
  double mean;
  double inverse;
  float offset;      ///< From the channel's center to that mean.
  float flat_limit;  ///< A window that varies by no more than this is constant but for rounding.
};

/// Centered values of one channel: value j of window p is first[j · term_stride + p].
struct CenteredRows {
  const float* first;
  std::size_t term_stride;
  float offset;
  float flat_limit;
};

/// Up to kernels::max_pool_windows windows on a panel's grid.
class Tile {
 public:
  /// `rows` gives each of the panel's channels, by its rank, and has array_padding spare values.
  void prepare(const Panel& panel, const kernels::Kernel& kernel, std::size_t count,
               const std::function<CenteredRows(std::size_t)>& rows);

  /// The level of a term of a window.
  std::int16_t level(std::size_t term, std::size_t window) const;

  /// Calls `pool` or `trace` on `count` windows from `first` on.
  template <class Routine, class Result>
  void run(const kernels::Kernel& kernel, Routine routine, const PackedPanel& panel,
           std::size_t first, std::size_t count, Result result) const {
    kernel(routine, terms_, {static_cast<std::int64_t>(count), stride},
           {{cells_.data() + first, term_stride_, terms_.length * stride}, biases_.data() + first},
           panel.rows(), result);
  }

 private:
  /// Not a power of two, so that the rows do not share a few sets of the cache.
  static constexpr std::int64_t stride = kernels::max_pool_windows + 16;

  kernels::Terms terms_;
  bool normalized_ = true;
  std::int64_t term_stride_ = stride;
  Buffer<std::uint32_t> cells_;
  Buffer<std::uint32_t> biases_;
};

/// One series at a time, centered, with its own mean beyond its ends. A channel is made when it is
/// first needed.
class PaddedSeries {
 public:
  void load(const SeriesView& series, std::span<const ChannelScale> scales, std::size_t margin);
  /// The windows from the one that starts at `start` on, which is at least −margin.
  CenteredRows rows(std::size_t channel, std::ptrdiff_t start, std::size_t dilation);

 private:
  struct Channel {
    std::optional<SeriesScale> scale;
    Buffer<float> values;
  };

  const SeriesView* series_ = nullptr;
  std::span<const ChannelScale> scales_;
  std::size_t margin_ = 0;
  std::vector<Channel> channels_;
};

}  // namespace shapejit::pooled
