#include "block/evidence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/vectorized.hpp"

namespace shapejit::detail {
namespace {

template <std::size_t width>
[[gnu::always_inline]] inline void weigh_lanes(const std::int16_t* levels,
                                               const std::int16_t* bounds,
                                               const std::int16_t* weights, std::uint16_t cap,
                                               float unit, std::span<float> sums) {
  for (float& sum : sums) {
    std::int32_t total = 0;
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < width; ++lane) {
      const std::int16_t capped = levels[lane] < bounds[lane] ? levels[lane] : bounds[lane];
      const auto lack = static_cast<std::uint16_t>(bounds[lane] - capped);
      total += weights[lane] * static_cast<std::int16_t>(lack < cap ? lack : cap);
    }
    sum += unit * static_cast<float>(total);
    levels += width;
  }
}

SHAPEJIT_VECTORIZED void weigh_any(const std::int16_t* levels, std::size_t width,
                                   const std::int16_t* bounds, const std::int16_t* weights,
                                   std::uint16_t cap, float unit, std::span<float> sums) {
  if (width == 64) return weigh_lanes<64>(levels, bounds, weights, cap, unit, sums);
  if (width == 32) return weigh_lanes<32>(levels, bounds, weights, cap, unit, sums);
  if (width == 16) return weigh_lanes<16>(levels, bounds, weights, cap, unit, sums);
  weigh_lanes<2>(levels, bounds, weights, cap, unit, sums);
}

SHAPEJIT_VECTORIZED void add_shared(const float* amounts, std::size_t count, double share,
                                    double* __restrict points) {
  for (std::size_t i = 0; i < count; ++i) points[i] += share * amounts[i];
}

std::size_t point_of(const Footprint& footprint, std::size_t window, std::size_t term) {
  // A point before the series wraps to a huge number, and so is beyond it too.
  const std::size_t point = window + term * footprint.dilation - footprint.padding;
  return footprint.padding == 0 && point >= footprint.period ? point - footprint.period : point;
}

}  // namespace

void EvidenceMap::add_windows(const Footprint& footprint, std::size_t first,
                              std::span<const float> amounts) {
  const double share = 1 / static_cast<double>(footprint.length * footprint.channels.size());
  const auto points = static_cast<std::ptrdiff_t>(amounts_.columns());
  for (std::size_t j = 0; j < footprint.length; ++j) {
    const auto add_from = [&](std::size_t back) {
      const auto start = static_cast<std::ptrdiff_t>(first + j * footprint.dilation - back);
      const std::ptrdiff_t from = std::max<std::ptrdiff_t>(start, 0);
      const std::ptrdiff_t count = std::min(start + std::ssize(amounts), points) - from;
      if (count <= 0) return;
      for (const std::uint32_t channel : footprint.channels)
        add_shared(&amounts[from - start], count, share, &amounts_(channel, from));
    };
    add_from(footprint.padding);
    if (footprint.period != SIZE_MAX) add_from(footprint.period);
  }
}

template <class Value>
void EvidenceMap::add_match(const Footprint& footprint, std::size_t window, const Value* values,
                            double amount) {
  const std::size_t length = footprint.length;
  const auto count = static_cast<double>(length);
  shares_.assign(footprint.channels.size(), 1);
  for (std::size_t rank = 0; shares_.size() > 1 && rank < shares_.size();
       ++rank, values += length) {
    series_.visit(footprint.channels[rank], [&](auto points) {
      const auto at = [&](std::size_t j) -> double {
        return points[std::min(point_of(footprint, window, j), points.size() - 1)];
      };
      std::array<double, 5> sums{};
      for (std::size_t j = 1; j < length; ++j) {
        const double x = at(j) - at(0);
        const double y = values[j] - values[0];
        sums = {sums[0] + x, sums[1] + y, sums[2] + x * x, sums[3] + y * y, sums[4] + x * y};
      }
      const auto [x, y, xx, yy, xy] = sums;
      const double correlation =
          (xy - x * y / count) / std::sqrt(xx - x * x / count) / std::sqrt(yy - y * y / count);
      shares_[rank] = 0.01 + (correlation > 0 && correlation < 2 ? correlation * correlation : 0);
    });
  }
  const double each = amount / count / std::accumulate(shares_.begin(), shares_.end(), 0.0);
  for (std::size_t rank = 0; rank < shares_.size(); ++rank) {
    const std::span points = amounts_.row(footprint.channels[rank]);
    for (std::size_t j = 0; j < length; ++j) {
      if (const std::size_t point = point_of(footprint, window, j); point < points.size())
        points[point] += each * shares_[rank];
    }
  }
}

template void EvidenceMap::add_match(const Footprint&, std::size_t, const double*, double);
template void EvidenceMap::add_match(const Footprint&, std::size_t, const std::int16_t*, double);

void weigh_windows(const std::int16_t* levels, std::size_t width,
                   std::span<const std::int16_t> bounds, std::span<const double> weights,
                   std::int16_t cap, std::span<float> sums) {
  double greatest = 0;
  const double* const first = weights.data();
#pragma omp simd reduction(max : greatest)
  for (std::size_t lane = 0; lane < weights.size(); ++lane)
    greatest = std::abs(first[lane]) > greatest ? std::abs(first[lane]) : greatest;
  if (!(greatest > 1e-300)) return;
  // So many steps that 64 products still fit 32 bits.
  constexpr double steps = 1000;
  std::array<std::int16_t, 64> all_bounds{};
  std::array<std::int16_t, 64> rounded{};
  const double inverse = steps / greatest;
  std::ranges::copy(bounds, all_bounds.begin());
  for (std::size_t lane = 0; lane < weights.size(); ++lane)
    rounded[lane] = static_cast<std::int16_t>(
        static_cast<int>(weights[lane] * inverse + (steps + 0.5)) - static_cast<int>(steps));
  weigh_any(levels, width, all_bounds.data(), rounded.data(), cap,
            static_cast<float>(greatest / steps), sums);
}

}  // namespace shapejit::detail
