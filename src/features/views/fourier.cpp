#include "views/fourier.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <utility>
#include <vector>

#include "base/vectorized.hpp"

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

/// The length of the transforms that the first step of radix 4 combines.
std::size_t first_length(std::size_t size) {
  return std::countr_zero(size) % 2 == 0 ? 1 : 2;
}

/// One step of Stockham's FFT: from 4 · `count` interleaved transforms of some length to `count` of
/// four times that. It rounds as Eigen's FFT does, which stored models rely on, but in vectors.
SHAPEJIT_VECTORIZED void combine_fours(const double* __restrict from,
                                       const double* __restrict twiddles, std::size_t length,
                                       std::size_t count, double* __restrict to) {
  const std::size_t quarter = length * count;
  const auto butterfly = [&](std::size_t k, std::size_t which,
                             std::size_t stride) __attribute__((always_inline)) {
    const double* const re = from + 4 * k * stride + which;
    const double* const im = re + 4 * quarter;
    const auto turned = [&](std::size_t q) __attribute__((always_inline)) {
      const double cosine = twiddles[(q - 1) * length + k];
      const double sine = twiddles[(q + 2) * length + k];
      return std::pair(re[q * stride] * cosine - im[q * stride] * sine,
                       re[q * stride] * sine + im[q * stride] * cosine);
    };
    const double x0 = re[0];
    const double y0 = im[0];
    const auto [x1, y1] = turned(1);
    const auto [x2, y2] = turned(2);
    const auto [x3, y3] = turned(3);
    double* const result = to + k * stride + which;
    result[0] = (x0 + x2) + (x1 + x3);
    result[quarter] = (x0 - x2) + (y1 - y3);
    result[2 * quarter] = (x0 + x2) - (x1 + x3);
    result[3 * quarter] = (x0 - x2) - (y1 - y3);
    result[4 * quarter] = (y0 + y2) + (y1 + y3);
    result[5 * quarter] = (y0 - y2) - (x1 - x3);
    result[6 * quarter] = (y0 + y2) - (y1 + y3);
    result[7 * quarter] = (y0 - y2) + (x1 - x3);
  };
  if (count == 1) {
#pragma omp simd
    for (std::size_t k = 0; k < length; ++k) butterfly(k, 0, 1);
    return;
  }
  for (std::size_t k = 0; k < length; ++k) {
#pragma omp simd
    for (std::size_t which = 0; which < count; ++which) butterfly(k, which, count);
  }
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

/// Eigen's FFT is quadratic in any other prime factor.
bool PowerSpectrum::is_quick(std::size_t length) {
  for (const std::size_t prime : {2, 3, 5}) {
    while (length % prime == 0) length /= prime;
  }
  return length == 1;
}

PowerSpectrum::PowerSpectrum(std::size_t length) {
  const bool direct = length > 1 && is_quick(length);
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

HilbertTransform::HilbertTransform(std::size_t size) {
  const std::size_t half = size / 2;
  std::vector<Complex> circle(half);
  for (std::size_t k = 0; k < half; ++k) circle[k] = root_of_unity(k, half);
  const Complex half_step = root_of_unity(1, size);
  for (std::size_t k = 0; k < half; ++k)
    roots_.push_back(circle[k / 2] * (k % 2 == 0 ? 1 : half_step));
  for (std::size_t length = first_length(half); length < half; length *= 4) {
    for (std::size_t row = 0; row < 6; ++row) {
      for (std::size_t k = 0; k < length; ++k) {
        const Complex root = circle[(row % 3 + 1) * k * (half / 4 / length)];
        twiddles_.push_back(row < 3 ? root.real() : root.imag());
      }
    }
  }
}

double* HilbertTransform::transform(double* values, double* spare) const {
  const std::size_t size = roots_.size();
  std::size_t length = first_length(size);
  for (double* part = values; length == 2 && part < values + 2 * size; part += size) {
    for (std::size_t k = 0; k < size / 2; ++k)
      part[k + size / 2] =
          std::exchange(part[k], part[k] + part[k + size / 2]) - part[k + size / 2];
  }
  for (const double* twiddles = twiddles_.data(); length < size;
       twiddles += 6 * length, length *= 4) {
    combine_fours(values, twiddles, length, size / 4 / length, spare);
    std::swap(values, spare);
  }
  return values;
}

// Pairs of real values are taken as complex ones, which halves the size. With Z their spectrum and
// w the roots, that of the result's pairs is Re(w)·conj(Z₋ₖ) − i·Im(w)·Zₖ.
void HilbertTransform::apply(std::span<double> values) const {
  const std::size_t half = roots_.size();
  std::vector<double> both(4 * half);
  for (std::size_t t = 0; t < values.size(); ++t) both[t % 2 * half + t / 2] = values[t];
  double* const z = transform(both.data(), &both[2 * half]);
  double* const work = z == both.data() ? &both[2 * half] : both.data();
  work[0] = work[half] = 0;
  // The inverse transform is the forward one between two conjugations.
  for (std::size_t k = 1; k < half; ++k) {
    work[k] = roots_[k].real() * z[half - k] + roots_[k].imag() * z[half + k];
    work[half + k] = roots_[k].real() * z[2 * half - k] + roots_[k].imag() * z[k];
  }
  const double* const pairs = transform(work, z);
  const double share = 1 / static_cast<double>(half);
  for (std::size_t t = 0; t < values.size(); ++t)
    values[t] = share * (t % 2 == 0 ? pairs[t / 2] : -pairs[half + t / 2]);
}

}  // namespace shapejit::views
