#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace shapejit::views {

struct FourierPlan;

/// The squared magnitudes of the discrete Fourier transform, in O(n log n) for every length and
/// with the same bits on every CPU. Threads may share one.
class PowerSpectrum {
 public:
  explicit PowerSpectrum(std::size_t length);
  PowerSpectrum(const PowerSpectrum&) = delete;
  PowerSpectrum& operator=(const PowerSpectrum&) = delete;
  ~PowerSpectrum();

  /// Other lengths take about four times as long.
  static bool is_quick(std::size_t length);

  /// Adds |X_k|² to power[k]. `values` is padded with zeros to the length.
  void add(std::span<const double> values, std::span<double> power) const;

 private:
  std::unique_ptr<FourierPlan> plan_;
};

/// The imaginary part of the analytic signal, of values that are padded with zeros. It has the same
/// bits on every CPU, and threads may share one.
class HilbertTransform {
 public:
  /// A power of two that leaves some zeros between a series' end and its start.
  static std::size_t size_for(std::size_t length);
  explicit HilbertTransform(std::size_t size);

  void apply(std::span<double> values) const;

 private:
  /// Of as many complex numbers as there are roots, with the real parts first. The result is in one
  /// of the two arrays, which it returns.
  double* transform(double* values, double* spare) const;

  std::vector<std::complex<double>> roots_;
  /// For each step of radix 4: three rows of real parts, and three of imaginary ones.
  std::vector<double> twiddles_;
};

}  // namespace shapejit::views
