#include "pooled/windows.hpp"

#include "base/rounding.hpp"
#include "base/vectorized.hpp"

namespace shapejit::pooled {
namespace {

SHAPEJIT_VECTORIZED void round_to_cells(const float* values, std::size_t count, float offset,
                                        float steps, float limit, std::uint32_t* __restrict cells) {
  for (std::size_t i = 0; i < count; ++i) {
    const float scaled = (values[i] + offset) * steps;
    const float above = scaled > -limit ? scaled : -limit;
    const std::uint32_t level =
        static_cast<std::uint16_t>(nearest_short_level(above < limit ? above : limit));
    cells[i] = level << 16 | level;
  }
}

}  // namespace

SeriesScale::SeriesScale(const SeriesView& series, std::size_t channel, const ChannelScale& scale)
    : inverse(1 / scale.unit) {
  double widest = 0;
  series.visit(channel, [&](auto values) {
    double sum = 0;
    for (const double value : values) {
      sum += value - values[0];
      widest = std::max(widest, std::abs(value - values[0]));
    }
    mean = values[0] + sum / static_cast<double>(values.size());
  });
  offset = static_cast<float>(std::clamp((mean - scale.center) * inverse, -largest, largest));
  flat_limit = static_cast<float>(std::clamp(widest * inverse, 0x1p-4, largest) * 0x1p-20);
}

void Tile::prepare(const Panel& panel, const kernels::Kernel& kernel, std::size_t count,
                   const std::function<CenteredRows(std::size_t)>& rows) {
  static constexpr std::array<std::uint32_t, max_panel_channels> ranks{0, 1, 2};
  const auto length = static_cast<std::int64_t>(panel.length);
  const kernels::Windows windows{static_cast<std::int64_t>(count), stride};
  terms_ = {length, ranks.data(), std::ssize(panel.channels)};
  normalized_ = panel.normalized;
  term_stride_ = stride;
  cells_.reserve(panel.terms() * stride);
  biases_.reserve(max_panel_channels * stride);
  for (std::size_t rank = 0; rank < panel.channels.size(); ++rank) {
    const auto [first, term_stride, offset, flat_limit] = rows(rank);
    std::uint32_t* const cells = cells_.data() + rank * length * stride;
    if (panel.normalized) {
      kernels::Normalized result{cells, flat_limit, panel.steps};
      kernel(kernels::routines::normalize, terms_, windows,
             {{first, static_cast<std::int64_t>(term_stride), 1}}, result);
      continue;
    }
    // Where the terms' rows overlap, they are rounded as one.
    const bool overlap = term_stride <= count;
    if (overlap) term_stride_ = static_cast<std::int64_t>(term_stride);
    for (std::size_t j = 0; j < (overlap ? 1 : panel.length); ++j) {
      round_to_cells(first + j * term_stride, count + (overlap ? (length - 1) * term_stride : 0),
                     offset, static_cast<float>(panel.steps),
                     static_cast<float>(panel.level_limit()), cells + j * stride);
    }
    kernels::Biases biases{{biases_.data() + rank * stride}};
    kernel(kernels::routines::sum_windows, terms_, windows, {{cells, term_stride_, 1}}, biases);
  }
}

std::int16_t Tile::level(std::size_t term, std::size_t window) const {
  const std::size_t j = term % terms_.length;
  const std::uint32_t cell = cells_.data()[(term - j) * stride + j * term_stride_ + window];
  return static_cast<std::int16_t>(normalized_ ? (cell & 0xff) - kernels::byte_zero : cell);
}

void PaddedSeries::load(const SeriesView& series, std::span<const ChannelScale> scales,
                        std::size_t margin) {
  series_ = &series;
  scales_ = scales;
  margin_ = margin;
  channels_.resize(scales.size());
  for (Channel& channel : channels_) channel.scale.reset();
}

CenteredRows PaddedSeries::rows(std::size_t channel, std::ptrdiff_t start, std::size_t dilation) {
  auto& [scale, buffer] = channels_[channel];
  if (!scale) {
    const SeriesScale own = scale.emplace(*series_, channel, scales_[channel]);
    const std::size_t after = 2 * margin_ + kernels::array_padding;
    float* next = std::fill_n(buffer.reserve(margin_ + series_->length() + after), margin_, 0.0F);
    series_->visit(channel, [&](auto values) {
      for (const double value : values) *next++ = own.centered(value);
    });
    std::fill_n(next, after, 0.0F);
  }
  return {buffer.data() + margin_ + start, dilation, scale->offset, scale->flat_limit};
}

}  // namespace shapejit::pooled
