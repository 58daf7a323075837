#pragma once

#include <bit>
#include <cstdint>

#include "rdst/loaded_series.hpp"

namespace shapejit::detail {

/// False if a value lies outside the grid. `copies` has a 1 where each level of a cell starts.
template <class Real>
bool round_to_raw_cells(const Real* values, std::size_t count, const GridPlan& grid,
                        std::size_t channel, std::uint32_t copies,
                        std::uint32_t* __restrict cells) {
  const double low = grid.lows[channel];
  const double high = grid.highs[channel];
  const double center = grid.center(channel);
  const double scale = grid.raw_scale;
  const std::uint32_t mask = UINT32_MAX / copies;
  double least = low;
  double greatest = high;
#pragma omp simd reduction(min : least) reduction(max : greatest)
  for (std::size_t t = 0; t < count; ++t) {
    const double value = values[t];
    least = value < least ? value : least;
    greatest = value > greatest ? value : greatest;
    // As nearest_level(), whose conversion has no vector form.
    const auto level = static_cast<std::uint32_t>(
        std::bit_cast<std::uint64_t>((value - center) * scale + 0x1.8p52));
    cells[t] = (level & mask) * copies;
  }
  return least == low && greatest == high;
}

/// A whole series on a grid for raw shapelets. Unlike normalized windows, it serves every dilation.
template <class Level>
class RawCells {
 public:
  void forget() { grid_ = nullptr; }

  /// Laid out as the series is, or null if one of its values lies outside the grid.
  template <class Real>
  const std::uint32_t* of(const LoadedSeries<Real>& series, const GridPlan& grid) {
    if (grid_ != &grid) {
      fits_ = round(series, grid);
      grid_ = &grid;
    }
    return fits_ ? cells_.data() : nullptr;
  }

 private:
  template <class Real>
  bool round(const LoadedSeries<Real>& series, const GridPlan& grid) {
    constexpr std::uint32_t copies = sizeof(Level) == 2 ? 0x10001 : 1;
    std::uint32_t* cells = cells_.reserve(series.channels() * series.stride());
    for (std::size_t c = 0; c < series.channels(); ++c, cells += series.stride()) {
      const double low = grid.lows[c];
      const double high = grid.highs[c];
      if (low > high) continue;  // No raw shapelet has this channel.
      if (!round_to_raw_cells(series.channel(c), series.stride(), grid, c, copies, cells))
        return false;
    }
    return true;
  }

  Buffer<std::uint32_t> cells_;
  const GridPlan* grid_ = nullptr;
  bool fits_ = false;
};

}  // namespace shapejit::detail
