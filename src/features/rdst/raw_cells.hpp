#pragma once

#include <cstdint>
#include <type_traits>

#include "base/rounding.hpp"
#include "rdst/loaded_series.hpp"

namespace shapejit::detail {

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
      const double center = grid.center(c);
      const Real* values = series.channel(c);
      for (std::size_t t = 0; t < series.stride(); ++t) {
        if (values[t] < low || values[t] > high) return false;
        const std::int64_t level = nearest_level((values[t] - center) * grid.raw_scale);
        cells[t] = static_cast<std::make_unsigned_t<Level>>(level) * copies;
      }
    }
    return true;
  }

  Buffer<std::uint32_t> cells_;
  const GridPlan* grid_ = nullptr;
  bool fits_ = false;
};

}  // namespace shapejit::detail
