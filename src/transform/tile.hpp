#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "base/round_up.hpp"
#include "transform/kernel_set.hpp"
#include "transform/loaded_series.hpp"
#include "transform/raw_cells.hpp"

namespace shapejit::detail {

inline constexpr std::size_t max_tile_windows = 1 << kernels::doubt_window_bits;

template <class Level>
inline constexpr kernels::Family screen_family =
    sizeof(Level) == 2 ? kernels::Family::screen16 : kernels::Family::screen32;

/// A stretch of one group's windows on one series, small enough to stay in the CPU's cache. Each
/// form of a channel is made when a panel first asks for it, and set in the kernels' arguments.
template <class Real>
class Tile {
 public:
  Tile(const TransformPlan& plan, const KernelSet& kernels, kernels::Arguments& arguments)
      : plan_(plan), kernels_(kernels), arguments_(arguments) {}

  void load(const SeriesView& view) {
    series_.load(view, plan_);
    std::apply([](auto&... forms) { (forms.raw.forget(), ...); }, grids_);
  }
  const LoadedSeries<Real>& series() const { return series_; }

  /// Moves to the group's windows from `first` on, and returns how many the tile takes.
  std::size_t move_to(const Group& group, std::size_t first) {
    constexpr std::size_t cached_cells = 48 * 1024;
    const std::size_t rows = series_.channels() * (group.normalized ? group.length : 1);
    const std::size_t capacity = std::clamp(cached_cells / rows, granule, max_tile_windows);
    const std::size_t remaining = series_.windows(group) - first;
    const std::size_t tiles = divide_up(remaining, capacity);
    const std::size_t count = divide_up(remaining, tiles);

    group_ = &group;
    first_ = first;
    // An odd number of cache lines keeps the rows out of each other's cache sets.
    stride_ = (divide_up(count, granule) | 1) * granule;
    cells_set_for_ = {};
    made_.assign(series_.channels(), 0);
    arguments_.length = static_cast<std::int64_t>(group.length);
    arguments_.first_position = static_cast<std::int64_t>(first);
    arguments_.windows = static_cast<std::int64_t>(count);
    arguments_.tile_stride = static_cast<std::int64_t>(stride_);
    arguments_.series = series_rows(series_.channel(0));
    arguments_.means = means_.reserve(series_.channels() * stride_);
    arguments_.inverses = inverses_.reserve(series_.channels() * stride_);
    return count;
  }

  /// Sets Arguments::values.
  void make_values(const Panel& panel) {
    arguments_.values = group_->normalized ? normalize(panel, kernels::Family::direct, values_, 0)
                                           : arguments_.series;
  }

  /// Sets Arguments::cells and biases. False if this grid cannot take the panel or the series.
  template <class Level>
  bool make_cells(const Panel& panel) {
    if (!panel.screened) return false;
    const std::pair wanted(panel.channels.data(), sizeof(Level));
    if (cells_set_for_ == wanted) return true;
    if (!set_cells<Level>(panel)) return false;
    cells_set_for_ = wanted;
    return true;
  }

 private:
  template <class Level>
  bool set_cells(const Panel& panel) {
    const GridPlan& grid = plan_.screen<Level>().grids[group_->length_index];
    if (grid.scale(group_->normalized) == 0) return false;
    auto& forms = std::get<GridForms<Level>>(grids_);
    if (group_->normalized) {
      arguments_.cells = normalize(panel, screen_family<Level>, forms.tile, grid.normalized_scale);
      return true;
    }
    const std::uint32_t* cells = forms.raw.of(series_, grid);
    if (cells == nullptr) return false;
    std::uint32_t* biases =
        forms.tile.reserve(series_.channels() * stride_ + kernels::array_padding);
    make_missing(panel, screen_family<Level>, kernels::Routine::sum_windows,
                 [&](std::size_t channel, kernels::Arguments& one) {
                   one.cells = series_rows(cells + channel * series_.stride());
                   one.biases = biases + channel * stride_;
                 });
    arguments_.cells = series_rows(cells);
    arguments_.biases = biases;
    return true;
  }

  /// The most lanes that a routine which writes a tile has.
  static constexpr std::size_t granule = 16;

  template <class Level>
  struct GridForms {
    RawCells<Level> raw;
    Buffer<std::uint32_t> tile;  ///< Normalized cells, or the biases of raw ones.
  };

  template <class T>
  kernels::Rows series_rows(const T* series) const {
    return {series + first_, static_cast<std::int64_t>(group_->dilation),
            static_cast<std::int64_t>(series_.stride())};
  }

  /// Runs a routine for each of the panel's channels that lacks the family's form.
  template <class Prepare>
  void make_missing(const Panel& panel, kernels::Family family, kernels::Routine routine,
                    const Prepare& prepare) {
    const auto form = static_cast<std::uint8_t>(1U << static_cast<unsigned>(family));
    for (const std::uint32_t channel : panel.channels) {
      if (made_[channel] & form) continue;
      made_[channel] |= form;
      kernels::Arguments one = arguments_;
      prepare(channel, one);
      kernels_.get(*group_, family)(routine, one);
    }
  }

  template <class T>
  kernels::Rows normalize(const Panel& panel, kernels::Family family, Buffer<T>& buffer,
                          double scale) {
    const std::size_t channel_stride = group_->length * stride_;
    T* rows = buffer.reserve(series_.channels() * channel_stride + kernels::array_padding);
    make_missing(panel, family, kernels::Routine::normalize,
                 [&](std::size_t channel, kernels::Arguments& one) {
                   one.series = series_rows(series_.channel(channel));
                   one.normalized = rows + channel * channel_stride;
                   one.means = means_.data() + channel * stride_;
                   one.inverses = inverses_.data() + channel * stride_;
                   one.flat_limit = plan_.exact<Real>().flat_limits[channel];
                   one.scale = scale;
                 });
    return {rows, static_cast<std::int64_t>(stride_), static_cast<std::int64_t>(channel_stride)};
  }

  const TransformPlan& plan_;
  const KernelSet& kernels_;
  kernels::Arguments& arguments_;
  LoadedSeries<Real> series_;
  const Group* group_ = nullptr;
  std::size_t first_ = 0;
  std::size_t stride_ = 0;
  std::vector<std::uint8_t> made_;  ///< For each channel, a bit for each family whose form it has.
  std::pair<const std::uint32_t*, std::size_t> cells_set_for_;  ///< Channels and level size.
  Buffer<Real> means_;
  Buffer<Real> inverses_;
  Buffer<Real> values_;
  std::tuple<GridForms<std::int16_t>, GridForms<std::int32_t>> grids_;
};

}  // namespace shapejit::detail
