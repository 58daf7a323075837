#include "pooled/windows.hpp"

#include <utility>

#include "base/round_up.hpp"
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
  for (Channel& channel : channels_) channel.made = 0;
}

const PaddedSeries::Thinned& PaddedSeries::thinned(std::size_t channel, const Thinning& thinning) {
  Channel& own = channels_[channel];
  for (const Thinned& one : std::span(own.thinned).first(own.made)) {
    if (one.thinning == thinning) return one;
  }
  if (own.made == 0) own.centered.assign(*series_, channel, scales_[channel]);
  if (own.made == own.thinned.size()) own.thinned.emplace_back();
  Thinned& made = own.thinned[own.made++];
  const auto [stride, smoothing, points] = thinning;
  const std::size_t before = margin_ / stride;
  // Otherwise the zeros of the series before are in the right places.
  if (std::exchange(made.thinning, thinning) != thinning) {
    const std::size_t size = 3 * before + points / stride + 4 + kernels::array_padding;
    std::fill_n(made.values.reserve(size), size, 0.0F);
  }
  if (smoothing > 1) own.centered.prepare_means();
  own.centered.thin(stride, smoothing, made.values.data() + before);
  return made;
}

CenteredRows PaddedSeries::rows(const Panel& panel, std::size_t rank, std::ptrdiff_t start) {
  const std::size_t channel = panel.channels[rank];
  const Thinned& own = thinned(channel, {panel.stride, panel.smoothing, series_->length()});
  const CenteredChannel& centered = channels_[channel].centered;
  return {own.values.data() + margin_ / panel.stride + start, panel.dilation / panel.stride,
          centered.offset(), centered.flat_limit()};
}

}  // namespace shapejit::pooled
