#include "series/ranges.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

namespace shapejit::series {
namespace {

/// Four sums side by side do not wait for each other.
template <class T, class Term>
double mean_of(std::span<const T> values, const Term& term) {
  std::array<double, 4> sums{};
  std::size_t t = 0;
  for (; t + 4 <= values.size(); t += 4) {
    for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += term(values[t + lane]);
  }
  for (; t < values.size(); ++t) sums[0] += term(values[t]);
  return (sums[0] + sums[1] + sums[2] + sums[3]) / static_cast<double>(values.size());
}

/// From ascending values. One series far from the rest does not widen it. That of few series is
/// likely too narrow, and gets a margin.
Range range_of(std::span<const double> values, double least_unit) {
  double low = values.front();
  double high = values.back();
  if (values.size() >= 10) {
    const double inner_low = values[1];
    const double inner_high = values[values.size() - 2];
    const double reach = 2 * std::max(inner_high - inner_low, 4 * least_unit);
    if (low < inner_low - reach) low = inner_low;
    if (high > inner_high + reach) high = inner_high;
  }
  const double unit = std::max((high - low) / 4, least_unit);
  const double margin = 8 * unit / static_cast<double>(values.size());
  return {low - margin, high + margin, unit};
}

double squared_distance(double value, const Range& range) {
  const double distance = std::max({range.low - value, value - range.high, 0.0}) / range.unit;
  return distance * distance;
}

}  // namespace

// c_export/runtime.hpp has the same in C.
std::pair<double, double> level_and_spread(const SeriesView& series, std::size_t channel) {
  return series.visit(channel, [](auto values) {
    const double first = values[0];
    const double level = first + mean_of(values, [=](double x) { return x - first; });
    return std::pair(level, mean_of(values, [=](double x) { return std::abs(x - level); }));
  });
}

std::vector<ChannelRanges> learn_ranges(SeriesBatch series) {
  std::vector<ChannelRanges> all;
  std::vector<double> levels(series.size());
  std::vector<double> spreads(series.size());
  for (std::uint32_t c = 0; c < series[0].channels(); ++c) {
    for (std::size_t i = 0; i < series.size(); ++i)
      std::tie(levels[i], spreads[i]) = level_and_spread(series[i], c);
    std::ranges::sort(levels);
    std::ranges::sort(spreads);
    // Normalized series all have the same level, and a little off it is not far.
    const double least_unit = spreads[series.size() * 3 / 4] / 4;
    const ChannelRanges own{c, range_of(levels, least_unit),
                            range_of(spreads, std::max(least_unit, range_of(levels, 0).unit / 16))};
    if (std::isnormal(own.level.unit) && std::isnormal(own.spread.unit)) all.push_back(own);
  }
  return all;
}

void widen_ranges(std::span<ChannelRanges> ranges, SeriesBatch series) {
  const auto widen = [](Range& range, std::vector<double>& values) {
    std::ranges::sort(values);
    const Range own = range_of(values, 0);
    range.low = std::min(range.low, own.low);
    range.high = std::max(range.high, own.high);
    range.unit = std::max(range.unit, own.unit);
  };
  std::vector<double> levels(series.size());
  std::vector<double> spreads(series.size());
  for (ChannelRanges& own : ranges) {
    for (std::size_t i = 0; i < series.size(); ++i)
      std::tie(levels[i], spreads[i]) = level_and_spread(series[i], own.channel);
    widen(own.level, levels);
    widen(own.spread, spreads);
  }
}

double trust_in(const SeriesView& series, std::span<const ChannelRanges> ranges) {
  double sum = 0;
  for (const ChannelRanges& own : ranges) {
    const auto [level, spread] = level_and_spread(series, own.channel);
    sum += squared_distance(level, own.level) + squared_distance(spread, own.spread);
  }
  // Beyond this, the probabilities would no longer show the order of the scores.
  constexpr double farthest = 1e6;
  return sum == 0 ? 1 : 1 / (1 + std::min(sum / static_cast<double>(ranges.size()), farthest));
}

}  // namespace shapejit::series
