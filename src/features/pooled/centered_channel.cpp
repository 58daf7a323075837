#include "pooled/centered_channel.hpp"

#include <cmath>

#include "base/vectorized.hpp"

namespace shapejit::pooled {
namespace {

constexpr double largest_centered = 1e15;

SHAPEJIT_VECTORIZED void write_means(const double* before, const double* after, std::size_t stride,
                                     std::size_t count, double share, float* __restrict means) {
  const auto write = [&](std::size_t step) __attribute__((always_inline)) {
    for (std::size_t i = 0; i < count; ++i)
      means[i] = static_cast<float>((after[i * step] - before[i * step]) * share);
  };
  stride == 1 ? write(1) : write(stride);
}

}  // namespace

void CenteredChannel::assign(const SeriesView& series, std::size_t channel,
                             const ChannelScale& scale) {
  const double inverse = 1 / scale.unit;
  const auto in_units = [=](double x) {
    const double above = x * inverse > -largest_centered ? x * inverse : -largest_centered;
    return static_cast<float>(above < largest_centered ? above : largest_centered);
  };
  values_.resize(series.length());
  sums_.clear();
  series.visit(channel, [&](auto points) {
    double sum = 0;
    double widest = 0;
    for (const double point : points) {
      sum += point - points[0];
      widest = std::max(widest, std::abs(point - points[0]));
    }
    const double mean = points[0] + sum / static_cast<double>(points.size());
    std::ranges::transform(points, values_.begin(),
                           [=](double point) { return in_units(point - mean); });
    offset_ = in_units(mean - scale.center);
    flat_limit_ =
        static_cast<float>(std::clamp(widest * inverse, 0x1p-4, largest_centered) * 0x1p-20);
  });
}

void CenteredChannel::prepare_means() {
  if (!sums_.empty()) return;
  sums_.resize(values_.size() + 1);
  double sum = 0;
  for (std::size_t t = 0; t < values_.size(); ++t) sums_[t + 1] = sum += values_[t];
}

void CenteredChannel::thin(std::size_t stride, std::size_t width, float* means) const {
  const std::size_t size = values_.size();
  std::size_t t = 0;
  if (width == 1) {
    if (stride == 1) std::ranges::copy(values_, means);
    for (; stride > 1 && t < size; t += stride) *means++ = values_[t];
    return;
  }
  const double share = 1 / static_cast<double>(width);
  for (; t < std::min(width / 2, size); t += stride) *means++ = mean_at(t, width, share);
  if (const std::size_t end = t + width - width / 2; end <= size) {
    const std::size_t whole = (size - end) / stride + 1;
    write_means(&sums_[t - width / 2], &sums_[end], stride, whole, share, means);
    means += whole;
    t += whole * stride;
  }
  for (; t < size; t += stride) *means++ = mean_at(t, width, share);
}

}  // namespace shapejit::pooled
