#pragma once

#include "pooled/centered_channel.hpp"
#include "pooled/panels.hpp"

namespace shapejit::pooled {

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

/// One series at a time, centered, with its own mean beyond its ends. A channel is smoothed and
/// thinned for a panel when that is first needed.
class PaddedSeries {
 public:
  void load(const SeriesView& series, std::span<const ChannelScale> scales, std::size_t margin);
  /// A panel's windows from one on, whose start in strides is at least −margin / stride.
  CenteredRows rows(const Panel& panel, std::size_t rank, std::ptrdiff_t start);

 private:
  struct Thinning {
    std::size_t stride = 0;
    std::size_t smoothing = 0;
    std::size_t points = 0;

    bool operator==(const Thinning&) const = default;
  };
  /// Every stride-th point, between zeros.
  struct Thinned {
    Thinning thinning;
    Buffer<float> values;
  };
  struct Channel {
    CenteredChannel centered;
    std::vector<Thinned> thinned;
    std::size_t made = 0;  ///< The others are those of an earlier series.
  };

  const Thinned& thinned(std::size_t channel, const Thinning& thinning);

  const SeriesView* series_ = nullptr;
  std::span<const ChannelScale> scales_;
  std::size_t margin_ = 0;
  std::vector<Channel> channels_;
};

}  // namespace shapejit::pooled
