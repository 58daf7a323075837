#include "block/channel_scale.hpp"

#include <array>
#include <cmath>

namespace shapejit::detail {
namespace {

double middle_value(std::vector<double>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

ChannelScale scale_of(SeriesBatch series, std::size_t channel) {
  std::vector<double> values(257);
  for (std::size_t at = 0; at < values.size(); ++at) {
    const SeriesView& one = series[at * series.size() / values.size()];
    values[at] = one(channel, at * 101 % values.size() * one.length() / values.size());
  }
  const double center = middle_value(values);
  for (double& value : values) value = std::abs(value - center);
  std::erase(values, 0.0);
  // Those values have missed whatever happens in a channel that is mostly flat.
  for (std::size_t i = 0; values.empty() && i < series.size(); ++i) {
    series[i].visit(channel, [&](auto own) {
      for (const double value : own) {
        if (value != center) values.push_back(std::abs(value - center));
      }
    });
  }
  const double unit = values.empty() ? std::abs(center) : middle_value(values);
  return {center, unit > 1e-290 ? 1 / unit : 1};
}

}  // namespace

ScaledChannels ScaledChannels::of(SeriesBatch series, std::span<const std::uint32_t> channels) {
  ScaledChannels own{series[0].channels(), {channels.begin(), channels.end()}};
  for (const std::uint32_t channel : channels) own.scales.push_back(scale_of(series, channel));
  return own;
}

void ScaledChannels::save(ChunkWriter& out) const {
  out.integer(all);
  out.counted_indices(read);
  for (const auto [center, factor] : scales) out.numbers(std::array{center, factor});
}

ScaledChannels ScaledChannels::load(ChunkReader& in) {
  ScaledChannels own{in.small_integer(), in.counted_indices()};
  if (own.read.empty() || own.read.back() >= own.all ||
      std::ranges::adjacent_find(own.read, std::greater_equal()) != own.read.end())
    in.damaged("has invalid channels");
  while (own.scales.size() < own.read.size()) {
    const auto [center, factor] = own.scales.emplace_back(ChannelScale{in.number(), in.number()});
    if (std::isnan(center + factor) || std::abs(center) >= 1e300 || factor <= 0 || factor >= 1e300)
      in.damaged("has an invalid scale");
  }
  return own;
}

}  // namespace shapejit::detail
