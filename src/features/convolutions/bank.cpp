#include "convolutions/bank.hpp"

#include <algorithm>

#include "base/round_up.hpp"
#include "base/vectorized.hpp"

namespace shapejit::convolutions {
namespace {

using Floats = float __attribute__((vector_size(level_count * 4), aligned(4), may_alias));
using Counts = std::int32_t __attribute__((vector_size(level_count * 4), aligned(4), may_alias));

/// Positions whose outputs stay in the cache. Their sums in floats lose little.
constexpr std::size_t run_length = 512;
/// Tracks and outputs have room for a last vector that is not full.
constexpr std::size_t slack = level_count;

[[gnu::always_inline]] inline void add_taps(const auto& tap, auto& third) {
  third = ((tap(0) + tap(1) + tap(2)) + (tap(3) + tap(4) + tap(5)) + (tap(6) + tap(7) + tap(8))) *
          (1.0F / 3);
}

struct Sums {
  float above[level_count];
  /// Of the positions above: how many steps remain from each to the end.
  float remaining[level_count];
  float excess[level_count];
};

/// Two filters at once, so that no sum waits for itself.
[[gnu::always_inline]] inline void add_run(const Filter* filters, const float* const* outputs,
                                           std::size_t count, std::size_t stride, Sums* sums) {
  const Floats levels[2] = {*reinterpret_cast<const Floats*>(filters[0].levels.data()),
                            *reinterpret_cast<const Floats*>(filters[1].levels.data())};
  Counts above[2] = {};
  Counts remaining[2] = {};
  Floats excess[2] = {};
  for (std::size_t t = 0; t < count; t += stride) {
#pragma GCC unroll 2
    for (std::size_t f = 0; f < 2; ++f) {
      const Floats over = outputs[f][t] - levels[f];
      const Counts is_above = over > 0;
      above[f] -= is_above;
      remaining[f] += above[f];
      excess[f] += reinterpret_cast<Floats>(reinterpret_cast<Counts>(over) & is_above);
    }
  }
  const auto steps = static_cast<float>(divide_up(count, stride));
#pragma GCC unroll 2
  for (std::size_t f = 0; f < 2; ++f) {
    Floats& all_above = *reinterpret_cast<Floats*>(sums[f].above);
    *reinterpret_cast<Floats*>(sums[f].remaining) +=
        steps * all_above + __builtin_convertvector(remaining[f], Floats);
    all_above += __builtin_convertvector(above[f], Floats);
    *reinterpret_cast<Floats*>(sums[f].excess) += excess[f];
  }
}

/// `track` begins with the first tap of the first position.
SHAPEJIT_VECTORIZED void measure_bank(const Bank& bank, const float* track, std::size_t positions,
                                      float* features) {
  Sums sums[Bank::size] = {};
  alignas(32) float thirds[run_length];
  alignas(32) float outputs[2][run_length];
  const float* const both[2] = {outputs[0], outputs[1]};
  const std::size_t dilation = bank.dilation;
  const std::size_t run = run_length / bank.stride * bank.stride;
  for (std::size_t first = 0; first < positions; first += run) {
    const std::size_t count = std::min(run, positions - first);
    const auto tap = [=](std::size_t j, std::size_t t) -> const Floats& {
      return *reinterpret_cast<const Floats*>(track + first + j * dilation + t);
    };
    for (std::size_t t = 0; t < count; t += level_count)
      add_taps([&](std::size_t j) -> const Floats& { return tap(j, t); },
               *reinterpret_cast<Floats*>(thirds + t));
    for (std::size_t pair = 0; pair < Bank::size; pair += 2) {
      for (std::size_t f = 0; f < 2; ++f) {
        const auto [a, b, c] = bank.filters[pair + f].taps;
        for (std::size_t t = 0; t < count; t += level_count)
          *reinterpret_cast<Floats*>(outputs[f] + t) =
              tap(a, t) + tap(b, t) + tap(c, t) - *reinterpret_cast<const Floats*>(thirds + t);
      }
      add_run(&bank.filters[pair], both, count, bank.stride, sums + pair);
    }
  }
  const float step = 1 / static_cast<float>(divide_up(positions, bank.stride));
  for (const Sums& own : sums) {
#pragma omp simd
    for (std::size_t l = 0; l < level_count; ++l) {
      const float each = 1 / std::max(own.above[l], 1.0F);
      features[l] = own.above[l] * step;
      features[level_count + l] = (own.above[l] - own.remaining[l] * step) * each;
      features[2 * level_count + l] = own.excess[l] * each;
    }
    features += columns_each;
  }
}

SHAPEJIT_VECTORIZED void add_channel(const float* values, std::size_t count, float sign,
                                     bool differences, float* __restrict track) {
  for (std::size_t t = 0; !differences && t < count; ++t) track[t] += sign * values[t];
  for (std::size_t t = 0; differences && t + 1 < count; ++t)
    track[t] += sign * (values[t + 1] - values[t]);
}

}  // namespace

void Track::read(const SeriesView& series, std::size_t channel, detail::ChannelScale scale,
                 std::size_t index) {
  length_ = series.length();
  channels_.resize(std::max(channels_.size(), (index + 1) * length_));
  series.visit(channel, [&](auto values) {
    std::transform(values.begin(), values.end(), &channels_[index * length_],
                   [=](double value) { return scale.narrowed(value - scale.center); });
  });
}

Positions Track::mix(const Bank& bank) {
  const std::size_t reach = bank.reach();
  padded_.assign(length_ + 2 * reach + slack, 0);
  for (const std::uint32_t c : bank.added)
    add_channel(&channels_[c * length_], length_, 1, bank.differences, &padded_[reach]);
  for (const std::uint32_t c : bank.subtracted)
    add_channel(&channels_[c * length_], length_, -1, bank.differences, &padded_[reach]);
  const std::size_t length = std::max<std::size_t>(length_ - (bank.differences ? 1 : 0), 1);
  const std::size_t margin = bank.padded ? 0 : std::min(reach, (length - 1) / 2);
  return {margin, length - margin};
}

float Track::output(const Bank& bank, const Filter& filter, std::size_t position) const {
  const auto tap = [&](std::size_t j) { return padded_[position + j * bank.dilation]; };
  float third = 0;
  add_taps(tap, third);
  return tap(filter.taps[0]) + tap(filter.taps[1]) + tap(filter.taps[2]) - third;
}

void Track::measure(const Bank& bank, Positions positions, float* features) const {
  measure_bank(bank, &padded_[positions.first], positions.end - positions.first, features);
}

}  // namespace shapejit::convolutions
