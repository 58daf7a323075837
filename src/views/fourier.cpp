#include "views/fourier.hpp"

#include <bit>
#include <cstdint>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace shapejit::views {
namespace {

using Complex = std::complex<double>;

/// e^(−2πi·k/n) from the four basic operations. The C library's sine differs between its versions,
/// and between CPUs with and without fused multiply-add.
Complex root_of_unity(std::uint64_t k, std::uint64_t n) {
  const std::uint64_t quarters = (8 * k + n) / (2 * n);
  const double rest = static_cast<double>(4 * k) - static_cast<double>(quarters * n);
  const double angle = std::numbers::pi / 2 * rest / static_cast<double>(n);  // Within ±π/4.
  double cosine = 1;
  double sine = 1;
  for (int order = 20; order > 0; order -= 2) {
    cosine = 1 - cosine * angle * angle / (order * (order - 1));
    sine = 1 - sine * angle * angle / (order * (order + 1));
  }
  Complex root(cosine, -sine * angle);
  for (std::uint64_t turn = 0; turn < quarters; ++turn) root = {root.imag(), -root.real()};
  return root;
}

/// Eigen's FFT is quadratic in any other prime factor.
bool has_only_small_factors(std::size_t length) {
  for (const std::size_t prime : {2, 3, 5}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

}  // namespace

struct PowerSpectrum::Plan {
  /// The kernel behind Eigen::FFT, which alone lets a caller supply the roots of unity: the public
  /// interface takes them from the C library. For lengths with only small factors it changes none
  /// of its members.
  Eigen::internal::kiss_cpx_fft<double> fft;
  // Other lengths go through Bluestein's convolution with a chirp.
  std::vector<Complex> chirp;
  std::vector<Complex> chirp_spectrum;

  std::size_t size() const { return fft.m_twiddles.size(); }
  std::vector<Complex> transform(const std::vector<Complex>& values) {
    std::vector<Complex> spectrum(values.size());
    fft.work(0, spectrum.data(), values.data(), 1, 1);
    return spectrum;
  }
};

PowerSpectrum::PowerSpectrum(std::size_t length) : plan_(std::make_unique<Plan>()) {
  const bool direct = length > 1 && has_only_small_factors(length);
  const std::size_t size = direct ? length : std::bit_ceil(2 * length);
  plan_->fft.m_inverse = false;
  for (std::size_t k = 0; k < size; ++k) plan_->fft.m_twiddles.push_back(root_of_unity(k, size));
  plan_->fft.factorize(static_cast<int>(size));
  if (direct) return;

  std::vector<Complex> kernel(size);
  for (std::size_t t = 0; t < length; ++t) {
    plan_->chirp.push_back(root_of_unity(t * t % (2 * length), 2 * length));
    kernel[t] = kernel[(size - t) % size] = std::conj(plan_->chirp[t]) / static_cast<double>(size);
  }
  plan_->chirp_spectrum = plan_->transform(kernel);
}

PowerSpectrum::~PowerSpectrum() = default;

void PowerSpectrum::add(std::span<const double> values, std::span<double> power) const {
  const bool direct = plan_->chirp.empty();
  std::vector<Complex> work(plan_->size());
  for (std::size_t t = 0; t < values.size(); ++t) {
    work[t] = direct ? Complex(values[t]) : values[t] * plan_->chirp[t];
  }
  work = plan_->transform(work);
  if (!direct) {
    // The inverse transform is the forward one between two conjugations. The second of them, like
    // the last product with the chirp, changes no magnitude.
    for (std::size_t k = 0; k < work.size(); ++k) {
      work[k] = std::conj(work[k] * plan_->chirp_spectrum[k]);
    }
    work = plan_->transform(work);
  }
  for (std::size_t k = 0; k < power.size(); ++k) {
    power[k] += work[k].real() * work[k].real() + work[k].imag() * work[k].imag();
  }
}

}  // namespace shapejit::views
