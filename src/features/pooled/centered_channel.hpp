#pragma once

#include <algorithm>
#include <vector>

#include "pooled/parts.hpp"

namespace shapejit::pooled {

/// One channel of a series in units of its ChannelScale. It is taken about its own mean, so that
/// float32 loses nothing to an offset, and is 0 beyond its ends.
class CenteredChannel {
 public:
  static constexpr std::size_t bytes_per_point = sizeof(float) + sizeof(double);

  void assign(const SeriesView& series, std::size_t channel, const ChannelScale& scale);
  /// Must come before a `width` above 1.
  void prepare_means();

  /// From the channel's center to that mean.
  float offset() const { return offset_; }
  /// A window that varies by no more than this is constant but for rounding.
  float flat_limit() const { return flat_limit_; }

  /// The mean of `width` values around a point, which may have wrapped around below 0. `share` is
  /// 1 / width.
  float mean_at(std::size_t point, std::size_t width, double share) const {
    if (point >= values_.size()) return 0;
    if (width == 1) return values_[point];
    const std::size_t end = std::min(point + width - width / 2, values_.size());
    return static_cast<float>((sums_[end] - sums_[point - std::min(point, width / 2)]) * share);
  }

  /// Writes that of every stride-th point.
  void thin(std::size_t stride, std::size_t width, float* means) const;

 private:
  std::vector<float> values_;
  std::vector<double> sums_;  ///< Of the values before each point.
  float offset_ = 0;
  float flat_limit_ = 0;
};

}  // namespace shapejit::pooled
