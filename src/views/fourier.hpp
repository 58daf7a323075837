#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <span>

namespace shapejit::views {

/// The squared magnitudes of the discrete Fourier transform, in O(n log n) for every length and
/// with the same bits on every CPU. Threads may share one.
class PowerSpectrum {
 public:
  explicit PowerSpectrum(std::size_t length);
  PowerSpectrum(const PowerSpectrum&) = delete;
  PowerSpectrum& operator=(const PowerSpectrum&) = delete;
  ~PowerSpectrum();

  /// Adds |X_k|² to power[k]. `values` is padded with zeros to the length.
  void add(std::span<const double> values, std::span<double> power) const;

 private:
  struct Plan;
  std::unique_ptr<Plan> plan_;
};

}  // namespace shapejit::views
