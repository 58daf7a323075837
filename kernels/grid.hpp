#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

// What a screen computes, and how wrong it can be.
//
// Values are rounded to a grid with `scale` levels to the unit. Since |w − s| = 2·max(w, s) − w −
// s, half a distance is
//
//     H = scale · D / 2 = Σ max(w, s) − Σ w / 2 − Σ s / 2,
//
// which costs one maximum and one addition a term. The sums may wrap, as long as H itself has room:
// the scale is chosen so that H is at most `span`. An estimate is H, up to the error below, plus a
// constant that moves it into the range of a signed level.
//
// With n = C·L terms on C channels and the machine epsilon ε, an estimate differs from the H of the
// reference's own rounded distance by at most the sum of:
//
//   n / 2            Rounding to the grid moves each value by half a level. For normalized
//                    shapelets only the maxima are rounded; for raw ones |w − s| / 2 moves by half
//                    a level too.
//   C / 2 + 1        Halving the sums, and scaling raw values in double precision.
//   ε·span·(n/4+8)   The reference's n/4 + 3 roundings on the way to a sum of at most `span`, and
//                    the three roundings in scaling a normalized value.
//   ε·span·(L/4+5)·(1+√L)
//                    Σ w is taken as 0 for a normalized window. Its mean is off by L/4 + 5
//                    roundings of the rises from the first value, which average at most 1 + √L
//                    deviations.
//   rough_error      With doubles, the 16-bit screen normalizes in floats. A window whose mean is
//                    at most K deviations has values of at most K + √L. Each centered value is off
//                    by L/4 + 6 roundings of that size and the deviation by one, to which come
//                    L/8 + 9 roundings of the value's own size. K is chosen to fit.
//
// So a window is surely below a threshold T if estimate + error < T, surely not if estimate − error
// ≥ T, and surely not the nearest if its estimate exceeds the least by more than twice the error.
namespace shapejit::kernels {

template <class Level>
struct Grid {
  static constexpr double lowest = std::numeric_limits<Level>::min();
  static constexpr double highest = std::numeric_limits<Level>::max();
  /// What is left of the range takes the error on both sides, and the margin above the least.
  static constexpr double span = sizeof(Level) == 2 ? 60'000 : 0x1p30;

  static bool has_room_for(double error) { return span + 4 * error + 4 <= highest - lowest; }

  /// The greatest magnitude of a value. The sum of a window's must fit 32 bits.
  static double greatest_value(std::size_t length) {
    return std::min(sizeof(Level) == 2 ? 32'000 : 0x1p30, 0x1p30 / static_cast<double>(length));
  }

  /// A normalized window has Σ w² = L, so no value exceeds √L and Σ |w| is at most L. Models of
  /// precision int16 that hold no grid get this one, so a new grid for fits needs a function of its
  /// own.
  static double normalized_scale(std::size_t length, std::size_t channels) {
    return std::floor(std::min(span / static_cast<double>(length * channels),
                               greatest_value(length) / std::sqrt(static_cast<double>(length))) /
                      slack);
  }

  template <class Real>
  static double error(std::size_t length, std::size_t channels) {
    const auto l = static_cast<double>(length);
    const auto c = static_cast<double>(channels);
    const double roundings = (l * c / 4 + 8) + (l / 4 + 5) * (1 + std::sqrt(l));
    const double rough = sizeof(Real) == 8 && sizeof(Level) == 2 ? rough_error : 0;
    return std::ceil(l * c / 2 + c / 2 + 1 + rough +
                     std::numeric_limits<Real>::epsilon() * span * roundings);
  }

  /// That K. Two deviations cover the smaller roundings, and those in testing it.
  static double greatest_rough_mean(std::size_t length) {
    const auto l = static_cast<double>(length);
    return rough_error / (span * 0x1p-24 * (l / 4 + 7)) - std::sqrt(l) - 2;
  }
  static constexpr double rough_error = 0.9;

  /// Normalized values may exceed their bounds by this factor, through rounding.
  static constexpr double slack = 1.002;
};

}  // namespace shapejit::kernels
