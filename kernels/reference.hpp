#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/signature.hpp"

// The definition of the arithmetic, in plain scalar code. Every kernel returns these bits.
namespace shapejit::kernels::reference {

/// Term j goes to partial sum j mod 4. The order suits a kernel with one window in each lane as
/// well as one that has four terms of a single window in a vector.
template <class Real>
class Sum {
 public:
  void add(std::size_t j, Real term) { partial_[j % partial_sums] += term; }
  Real total() const { return (partial_[0] + partial_[2]) + (partial_[1] + partial_[3]); }

 private:
  std::array<Real, partial_sums> partial_{};
};

/// One channel of a window.
template <class Real>
struct Window {
  const Real* first;
  std::size_t length;
  std::size_t dilation;

  Real operator[](std::size_t j) const { return first[j * dilation]; }
};

/// A window z-normalized in two passes. Taking its first value away beforehand makes the result
/// independent of any offset that the data can hold, and a constant window exactly zero.
template <class Real>
class Normalized {
 public:
  Normalized(Window<Real> window, Real flat_limit) : window_(window) {
    const Real share = 1 / static_cast<Real>(window.length);
    Sum<Real> rises;
    for (std::size_t j = 0; j < window.length; ++j) rises.add(j, window[j] - window[0]);
    mean_ = rises.total() * share;
    Sum<Real> squares;
    for (std::size_t j = 0; j < window.length; ++j) squares.add(j, centered(j) * centered(j));
    const Real deviation = std::sqrt(squares.total() * share);
    inverse_ = deviation > flat_limit ? 1 / deviation : 0;
  }

  Real operator[](std::size_t j) const { return centered(j) * inverse_; }

  /// The value on a grid of `scale` levels to the unit.
  Real level(std::size_t j, Real scale) const {
    return std::rint(centered(j) * (inverse_ * scale));
  }

 private:
  Real centered(std::size_t j) const { return (window_[j] - window_[0]) - mean_; }

  Window<Real> window_;
  Real mean_;
  Real inverse_;
};

/// A model's flat limit as it is applied: never so low that a window's squares could underflow.
template <class Real>
Real flat_limit_from(double limit) {
  return static_cast<Real>(std::max(limit, sizeof(Real) == 4 ? 0x1p-55 : 0x1p-480));
}

template <class Real>
struct Shapelet {
  std::span<const double> values;  ///< Channel after channel; rounded to Real when they are read.
  std::span<const std::uint32_t> channels;
  std::size_t dilation = 1;
  bool normalized = false;
  /// For precision int16, the levels to the unit of a normalized value. Otherwise 0.
  Real grid_scale = 0;
};

/// The distance from a shapelet to the window that starts at `start`. The series' channels are
/// `channel_stride` apart.
template <class Real>
Real distance(const Shapelet<Real>& shapelet, const Real* start, std::size_t channel_stride,
              std::span<const Real> flat_limits) {
  const std::size_t length = shapelet.values.size() / shapelet.channels.size();
  const Real scale = shapelet.grid_scale;
  const double* values = shapelet.values.data();
  Sum<Real> sum;
  for (const std::uint32_t channel : shapelet.channels) {
    const Window<Real> window{start + channel * channel_stride, length, shapelet.dilation};
    const auto value = [&](std::size_t j) { return static_cast<Real>(values[j]); };
    if (!shapelet.normalized) {
      for (std::size_t j = 0; j < length; ++j) sum.add(j, std::abs(window[j] - value(j)));
    } else if (const Normalized<Real> z(window, flat_limits[channel]); scale == 0) {
      for (std::size_t j = 0; j < length; ++j) sum.add(j, std::abs(z[j] - value(j)));
    } else {
      // Both sides sum to zero, so the distance is twice what the window has in excess.
      for (std::size_t j = 0; j < length; ++j) {
        sum.add(j, std::max<Real>(z.level(j, scale) - std::rint(value(j) * scale), 0));
      }
    }
    values += length;
  }
  return scale == 0 ? sum.total() : sum.total() * (2 / scale);
}

}  // namespace shapejit::kernels::reference
