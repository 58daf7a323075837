#include "series/resampler.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/fail.hpp"

namespace shapejit::series {
namespace {

/// Clocks of one nominal rate differ by about this much, and no shapelet notices it.
constexpr double step_tolerance = 0.02;
/// Beyond twice the step, most of the frequencies that a model knows are missing.
constexpr double longest_step = 2 * (1 + step_tolerance);
constexpr double lobes = 3;

/// sin(πx) / (πx), by a power series, since libm's last bit differs between machines.
double sinc(double x) {
  const double whole = std::nearbyint(x);
  const double angle = std::numbers::pi * (x - whole);
  double quotient = 1;
  for (int k = 20; k > 0; k -= 2) quotient = 1 - quotient * angle * angle / (k * (k + 1));
  if (whole == 0) return quotient;
  return (std::fmod(whole, 2) == 0 ? 1 : -1) * quotient * (x - whole) / x;
}

}  // namespace

double rows_per_step(double own, double wanted) {
  if (own <= 0 || wanted <= 0 || std::abs(wanted / own - 1) <= step_tolerance) return 1;
  if (own > longest_step * wanted)
    reject(
        "the time step is {:.6g} s, but the model's is {:.6g} s; data at less than half the rate "
        "lacks what the model looks for, so fit one at this rate",
        own, wanted);
  return wanted / own;
}

double common_step(std::span<const double> steps) {
  if (steps.empty()) return 0;
  // The median, so that clocks of one nominal rate all stay as they are.
  std::vector<double> sorted(steps.begin(), steps.end());
  std::ranges::sort(sorted);
  const auto slow = std::ranges::lower_bound(sorted, sorted.back() / (1 + 2 * step_tolerance));
  return slow[(sorted.end() - slow) / 2];
}

Resampler::Resampler(std::size_t channels, double ratio) : channels_(channels), ratio_(ratio) {}

void Resampler::add(std::span<const double> row) {
  held_.insert(held_.end(), row.begin(), row.end());
  ++added_;
}

bool Resampler::next(std::span<double> row) {
  const double width = std::max(ratio_, 1.0);
  const double middle = static_cast<double>(made_) * ratio_;
  const double reach = ratio_ == 1 ? 0 : lobes * width;
  const auto added = static_cast<double>(added_);
  if (is_closed_ ? middle > added - 0.5 : middle + reach >= added) return false;
  for (; static_cast<double>(first_held_) < middle - reach; ++first_held_)
    held_.erase(held_.begin(), held_.begin() + static_cast<std::ptrdiff_t>(channels_));
  std::ranges::fill(row, 0);
  double total = 0;
  // Differences from the first value, so that a constant stays exactly what it is.
  auto value = held_.begin();
  for (std::size_t i = first_held_; i < added_ && static_cast<double>(i) <= middle + reach; ++i) {
    const double x = (static_cast<double>(i) - middle) / width;
    const double weight = sinc(x) * sinc(x / lobes);
    total += weight;
    for (std::size_t c = 0; c < channels_; ++c) row[c] += weight * (*value++ - held_[c]);
  }
  for (std::size_t c = 0; c < channels_; ++c) row[c] = held_[c] + row[c] / total;
  ++made_;
  return true;
}

std::size_t Resampler::nearest() const {
  return std::min<std::size_t>(std::llround(static_cast<double>(made_ - 1) * ratio_), added_ - 1);
}

}  // namespace shapejit::series
