#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/median_length.hpp"
#include "base/random.hpp"
#include "base/stage.hpp"
#include "convolutions/convolution_block.hpp"

namespace shapejit::convolutions {
namespace {

/// The levels need no more outputs than these.
constexpr std::size_t most_outputs = 64;

/// From 1 to `most`, with as many in each octave.
std::size_t spread_by_octaves(std::size_t most, double place) {
  const auto top = static_cast<float>(most + 1);
  // The bits of a float grow as its logarithm.
  const auto one = std::bit_cast<std::uint32_t>(1.0F);
  const auto bits = static_cast<std::uint32_t>(place * (std::bit_cast<std::uint32_t>(top) - one));
  return std::min(static_cast<std::size_t>(std::bit_cast<float>(one + bits)), most);
}

void choose_channels(std::size_t channels, Random& random, Bank& bank) {
  const std::size_t count = spread_by_octaves(std::min<std::size_t>(channels, 8), random.uniform());
  std::vector<std::uint32_t> chosen;
  while (chosen.size() < count) {
    const auto channel = static_cast<std::uint32_t>(random.below(channels));
    if (std::ranges::count(chosen, channel) > 0) continue;
    chosen.push_back(channel);
    (chosen.size() == 1 || random.below(2) == 0 ? bank.added : bank.subtracted).push_back(channel);
  }
}

void choose_filter(const ConvolutionParts& parts, const Bank& bank, const SeriesView& series,
                   Random& random, Track& track, Filter& filter) {
  std::array<std::uint8_t, tap_count> taps{};
  std::iota(taps.begin(), taps.end(), 0);
  random.sample_to_front(std::span<std::uint8_t>(taps), filter.taps.size());
  std::copy_n(taps.begin(), filter.taps.size(), filter.taps.begin());

  // The track holds only the bank's channels.
  Bank own{{}, {}, bank.differences, bank.dilation, bank.padded};
  for (std::uint32_t index = 0; const auto* list : {&bank.added, &bank.subtracted}) {
    for (const std::uint32_t c : *list) {
      track.read(series, parts.channels.read[c], parts.channels.scales[c], index);
      (list == &bank.added ? own.added : own.subtracted).push_back(index++);
    }
  }
  const auto [first, end] = track.mix(own);
  std::vector<float> outputs(std::min(end - first, most_outputs));
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::size_t from = i * (end - first) / outputs.size();
    const std::size_t to = (i + 1) * (end - first) / outputs.size();
    outputs[i] = track.output(own, filter, first + from + random.below(to - from));
  }
  std::ranges::sort(outputs);
  for (std::size_t l = 0; l < level_count; ++l) {
    const float value = outputs[(l * outputs.size() + random.below(outputs.size())) / level_count];
    // A level that equals an output would leave it to rounding whether that is above.
    filter.levels[l] = value + 0x1p-15F * (1 + std::abs(value));
  }
}

}  // namespace

ConvolutionParts sample(const RunOptions& run, SeriesBatch series,
                        std::span<const std::uint32_t> channels, std::size_t banks,
                        std::uint64_t seed) {
  ConvolutionParts parts{detail::ScaledChannels::of(series, channels), std::vector<Bank>(banks)};
  const std::size_t length = median_length(series);
  const std::size_t widest =
      std::clamp<std::size_t>((length - 1) / (tap_count - 1), 1, Bank::most_dilation);
  const Stage stage =
      Stage(run, "sampling").sized_for(100 * static_cast<double>(banks * (length + 500)));
  stage.for_each(banks, [&](std::size_t b, unsigned) {
    Random random(seed, {b});
    Bank& bank = parts.banks[b];
    choose_channels(channels.size(), random, bank);
    bank.differences = b % 3 == 2;
    bank.padded = b % 2 == 0;
    bank.dilation = spread_by_octaves(
        widest, (static_cast<double>(b) + random.uniform()) / static_cast<double>(banks));
    bank.stride = std::clamp<std::size_t>(std::min(bank.dilation / 2, length / 100), 1, 8);
    Track track;
    for (Filter& filter : bank.filters)
      choose_filter(parts, bank, series[random.below(series.size())], random, track, filter);
  });
  parts.drop_unused_channels();
  return parts;
}

}  // namespace shapejit::convolutions
