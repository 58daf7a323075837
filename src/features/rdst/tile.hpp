#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "base/round_up.hpp"
#include "kernels/grid.hpp"
#include "rdst/kernel_set.hpp"
#include "rdst/loaded_series.hpp"
#include "rdst/raw_cells.hpp"
#include "rdst/rough_series.hpp"

namespace shapejit::detail {

template <class Level>
inline constexpr kernels::Family screen_family =
    sizeof(Level) == 2 ? kernels::Family::screen16 : kernels::Family::screen32;

/// A stretch of one group's windows on one series, small enough to stay in the CPU's cache. Each
/// form of a channel is made when a panel first asks for it.
template <class Real>
class Tile {
 public:
  Tile(const TransformPlan& plan, const KernelSet& kernels) : plan_(plan), kernels_(kernels) {}

  void load(const SeriesView& view) {
    series_.load(view, plan_);
    rough_.forget();
    std::apply([](auto&... forms) { (forms.raw.forget(), ...); }, grids_);
  }
  const LoadedSeries<Real>& series() const { return series_; }

  // The tile, as the routines take it.
  kernels::Terms terms;
  kernels::Windows windows;
  kernels::Series rows;
  kernels::Values values;
  kernels::Cells cells;

  /// Moves to the group's windows from `first` on, and returns how many the tile takes.
  std::size_t move_to(const Group& group, std::size_t first) {
    constexpr std::size_t cached_cells = 48 * 1024;
    const std::size_t height = series_.channels() * (group.normalized ? group.length : 1);
    const std::size_t capacity =
        std::clamp<std::size_t>(cached_cells / height, granule, kernels::max_tile_windows);
    const std::size_t remaining = series_.windows(group) - first;
    const std::size_t tiles = divide_up(remaining, capacity);
    const std::size_t count = divide_up(remaining, tiles);

    group_ = &group;
    first_ = first;
    // An odd number of cache lines keeps the rows out of each other's cache sets.
    stride_ = (divide_up(count, granule) | 1) * granule;
    cells_set_for_ = {};
    made_.assign(series_.channels(), 0);
    terms.length = static_cast<std::int64_t>(group.length);
    windows = {static_cast<std::int64_t>(count), static_cast<std::int64_t>(stride_)};
    rows = {series_rows(series_.channel(0))};
    return count;
  }

  void make_values(const Panel& panel) {
    values = {group_->normalized ? normalize(panel, kernels::Family::direct, values_, 0) : rows};
  }

  /// False if this grid cannot take the panel or the series.
  template <class Level>
  bool make_cells(const Panel& panel) {
    if (!panel.screened) return false;
    const std::pair wanted(panel.channels.data(), sizeof(Level));
    if (cells_set_for_ == wanted) return true;
    if (!set_cells<Level>(panel)) return false;
    cells_set_for_ = wanted;
    return true;
  }

  /// Estimates all of a panel's shapelets on the 16-bit grid, with no cells made. False where that
  /// cannot be done.
  bool estimate_few(const Panel& panel, const kernels::PanelRows& panel_rows,
                    kernels::FewEstimates& estimates) {
    const GridPlan& grid = plan_.screen<std::int16_t>().grids[group_->length_index];
    if (!panel.screened || series_.channels() > 1 || grid.scale(group_->normalized) == 0 ||
        !normalizes_roughly())
      return false;
    const kernels::Kernel& kernel = kernels_.get(*group_, kernels::Family::screen16);
    const kernels::Lanes lanes{0, static_cast<std::int64_t>(panel.size)};
    if (group_->normalized) {
      kernels::Normalized passing{passing_.reserve(granule * group_->length),
                                  plan_.exact<Real>().flat_limits[0], grid.normalized_scale};
      kernels::Moments moments{moments_.reserve(2 * stride_)};
      kernel(kernels::routines::estimate_few_normalized, terms, windows, rows, rough_rows(0),
             moments, passing, panel_rows, lanes, estimates);
      return true;
    }
    const std::uint32_t* raw = std::get<GridForms<std::int16_t>>(grids_).raw.of(series_, grid);
    if (raw == nullptr) return false;
    kernel(kernels::routines::estimate_few_raw, terms, windows, {series_rows(raw)}, panel_rows,
           lanes, estimates);
    return true;
  }

 private:
  double greatest_rough_mean() const {
    return kernels::Grid<std::int16_t>::greatest_rough_mean(group_->length);
  }
  bool normalizes_roughly() const {
    return std::is_same_v<Real, double> && greatest_rough_mean() > 2;
  }
  kernels::Rough rough_rows(std::size_t channel) {
    if constexpr (std::is_same_v<Real, double>) {
      const auto [floats, least_deviation] =
          rough_.of(series_, channel, plan_.exact<Real>().flat_limits[channel]);
      return {series_rows(floats), least_deviation, greatest_rough_mean()};
    }
    return {};
  }

  template <class Level>
  bool set_cells(const Panel& panel) {
    const GridPlan& grid = plan_.screen<Level>().grids[group_->length_index];
    if (grid.scale(group_->normalized) == 0) return false;
    auto& forms = std::get<GridForms<Level>>(grids_);
    if (group_->normalized) {
      cells = {normalize(panel, screen_family<Level>, forms.tile, grid.normalized_scale)};
      return true;
    }
    const std::uint32_t* raw = forms.raw.of(series_, grid);
    if (raw == nullptr) return false;
    std::uint32_t* biases =
        forms.tile.reserve(series_.channels() * stride_ + kernels::array_padding);
    make_missing(panel, screen_family<Level>, [&](std::size_t c, const kernels::Kernel& kernel) {
      kernels::Biases own{biases + c * stride_};
      kernel(kernels::routines::sum_windows, terms, windows,
             {series_rows(raw + c * series_.stride())}, own);
    });
    cells = {series_rows(raw), biases};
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

  /// Calls `make` for each of the panel's channels that lacks the family's form.
  template <class Make>
  void make_missing(const Panel& panel, kernels::Family family, const Make& make) {
    const auto form = static_cast<std::uint8_t>(1U << static_cast<unsigned>(family));
    for (const std::uint32_t channel : panel.channels) {
      if (made_[channel] & form) continue;
      made_[channel] |= form;
      make(channel, kernels_.get(*group_, family));
    }
  }

  template <class T>
  kernels::Rows normalize(const Panel& panel, kernels::Family family, Buffer<T>& buffer,
                          double scale) {
    const std::size_t channel_stride = group_->length * stride_;
    T* first = buffer.reserve(series_.channels() * channel_stride + kernels::array_padding);
    make_missing(panel, family, [&](std::size_t c, const kernels::Kernel& kernel) {
      const double flat_limit = plan_.exact<Real>().flat_limits[c];
      const kernels::Series exact{series_rows(series_.channel(c))};
      kernels::Normalized result{first + c * channel_stride, flat_limit, scale};
      if (family == kernels::Family::screen16 && normalizes_roughly()) {
        kernels::Moments moments{moments_.reserve(2 * stride_)};
        kernel(kernels::routines::normalize_roughly, terms, windows, exact, rough_rows(c), moments,
               result);
        return;
      }
      kernel(kernels::routines::normalize, terms, windows, exact, result);
    });
    return {first, static_cast<std::int64_t>(stride_), static_cast<std::int64_t>(channel_stride)};
  }

  const TransformPlan& plan_;
  const KernelSet& kernels_;
  LoadedSeries<Real> series_;
  const Group* group_ = nullptr;
  std::size_t first_ = 0;
  std::size_t stride_ = 0;
  std::vector<std::uint8_t> made_;  ///< For each channel, a bit for each family whose form it has.
  std::pair<const std::uint32_t*, std::size_t> cells_set_for_;  ///< Channels and level size.
  RoughSeries rough_;
  Buffer<float> moments_;
  Buffer<std::uint32_t> passing_;
  Buffer<Real> values_;
  std::tuple<GridForms<std::int16_t>, GridForms<std::int32_t>> grids_;
};

}  // namespace shapejit::detail
