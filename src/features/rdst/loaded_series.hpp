#pragma once

#include <algorithm>
#include <cstddef>

#include "base/buffer.hpp"
#include "kernels/abi.hpp"
#include "rdst/plan.hpp"

namespace shapejit::detail {

/// A series as the kernels read it: in their precision, extended to the least length, followed by
/// its own beginning under phase invariance, and padded.
template <class Real>
class LoadedSeries {
 public:
  void load(const SeriesView& view, const TransformPlan& plan) {
    channels_ = view.channels();
    length_ = std::max(view.length(), plan.parts.min_length);
    wraps_ = plan.parts.phase_invariance;
    const std::size_t wrapped = wraps_ ? plan.longest_span - 1 : 0;
    stride_ = length_ + wrapped + kernels::array_padding;
    Real* row = values_.reserve(channels_ * stride_);
    for (std::size_t channel = 0; channel < channels_; ++channel, row += stride_) {
      view.visit(channel, [&](auto values) { std::copy(values.begin(), values.end(), row); });
      std::fill(row + view.length(), row + stride_, row[view.length() - 1]);
      std::copy_n(row, wrapped, row + length_);
    }
  }

  const Real* channel(std::size_t index) const { return values_.data() + index * stride_; }
  std::size_t channels() const { return channels_; }
  std::size_t length() const { return length_; }
  /// The points of a channel, with all that follows them.
  std::size_t stride() const { return stride_; }
  std::size_t windows(const Group& group) const {
    return wraps_ ? length_ : length_ - group.span() + 1;
  }

 private:
  Buffer<Real> values_;
  std::size_t channels_ = 0;
  std::size_t length_ = 0;
  std::size_t stride_ = 0;
  bool wraps_ = false;
};

}  // namespace shapejit::detail
