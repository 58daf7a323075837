#include "views/fourier.hpp"

#include <algorithm>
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

struct FourierPlan {
  explicit FourierPlan(std::size_t points) {
    fft.m_inverse = false;
    for (std::size_t k = 0; k < points; ++k) fft.m_twiddles.push_back(root_of_unity(k, points));
    fft.factorize(static_cast<int>(points));
  }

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

PowerSpectrum::PowerSpectrum(std::size_t length) {
  const bool direct = length > 1 && has_only_small_factors(length);
  const std::size_t size = direct ? length : std::bit_ceil(2 * length);
  plan_ = std::make_unique<FourierPlan>(size);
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

std::size_t HilbertTransform::size_for(std::size_t length) {
  return std::bit_ceil(length + length / 8 + 4);
}

HilbertTransform::HilbertTransform(std::size_t size)
    : plan_(std::make_shared<FourierPlan>(size / 2)) {
  const Complex half_step = root_of_unity(1, size);
  for (std::size_t k = 0; k < size / 2; ++k)
    roots_.push_back(plan_->fft.m_twiddles[k / 2] * (k % 2 == 0 ? 1 : half_step));
}

// Pairs of real values are taken as complex ones, which halves the size. With Z their spectrum and
// w the roots, that of the result's pairs is Re(w)·conj(Z₋ₖ) − i·Im(w)·Zₖ.
void HilbertTransform::apply(std::span<double> values) const {
  const std::size_t half = roots_.size();
  std::vector<Complex> work(half);
  std::ranges::copy(values, reinterpret_cast<double*>(work.data()));
  const std::vector<Complex> z = plan_->transform(work);
  work[0] = 0;
  // The inverse transform is the forward one between two conjugations.
  for (std::size_t k = 1; k < half; ++k)
    work[k] = roots_[k].real() * z[half - k] + roots_[k].imag() * Complex(z[k].imag(), z[k].real());
  work = plan_->transform(work);
  const double share = 1 / static_cast<double>(half);
  for (std::size_t t = 0; t < values.size(); ++t)
    values[t] = share * (t % 2 == 0 ? work[t / 2].real() : -work[t / 2].imag());
}

}  // namespace shapejit::views
