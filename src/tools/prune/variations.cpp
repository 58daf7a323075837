#include "prune/variations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "series/ranges.hpp"

namespace shapejit::prune {
namespace {

/// At a share of the way through the values, or at the nearer end.
template <class T>
double interpolated(std::span<const T> values, double share) {
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(values.size() - 1);
  const auto before = static_cast<std::size_t>(place);
  const double value = values[before];
  return value +
         (place - std::floor(place)) * (values[std::min(before + 1, values.size() - 1)] - value);
}

/// Whole points, since interpolating would smooth the noise away, and with it some features.
double nearest(const SeriesView& series, std::size_t channel, double share) {
  const auto last = static_cast<double>(series.length() - 1);
  return series(channel, std::llround(std::clamp(share, 0.0, 1.0) * last));
}

std::pair<double, double> quartiles_of(std::vector<double> values) {
  std::ranges::sort(values);
  return {values[values.size() / 4], values[values.size() * 3 / 4]};
}

}  // namespace

Variations::Variations(SeriesBatch series) : series_(series) {
  const std::size_t stride = series.size() / 256 + 1;
  for (std::size_t c = 0; c < series[0].channels(); ++c) {
    std::vector<double> levels;
    std::vector<double> spreads;
    for (std::size_t i = 0; i < series.size(); i += stride) {
      const auto [level, spread] = series::level_and_spread(series[i], c);
      levels.push_back(level);
      spreads.push_back(spread);
    }
    const auto [low, high] = quartiles_of(levels);
    const auto [calm, lively] = quartiles_of(spreads);
    diversities_.push_back({0.5 * (high - low), lively > 0 ? std::min(1 - calm / lively, 0.5) : 0});
  }
}

SeriesView Variations::draw(Random random, bool is_bold, std::vector<double>& values) const {
  const SeriesView& main = series_[random.below(series_.size())];
  const SeriesView& other = series_[random.below(series_.size())];
  const bool is_spliced = random.uniform() < 0.5;
  const double admixture = random.uniform() / 2;
  const double middle = random.uniform();
  std::array<double, 5> shifts{};
  const double common = 0.02 * (2 * random.uniform() - 1);
  for (double& one : shifts) one = common + 0.01 * (2 * random.uniform() - 1);
  const double speed = is_bold ? 0.2 * (2 * random.uniform() - 1) : 0;
  const std::size_t length = main.length();
  values.resize(main.channels() * length);
  for (std::size_t t = 0; t < length; ++t) {
    const double place =
        static_cast<double>(t) / static_cast<double>(std::max<std::size_t>(length - 1, 1));
    const double moved = place + interpolated<double>(shifts, place) + speed * (place - 0.5);
    const double share =
        is_spliced ? std::clamp(10 * (admixture / 2 - std::abs(place - middle)) + 0.5, 0.0, 1.0)
                   : admixture;
    for (std::size_t c = 0; c < main.channels(); ++c)
      values[c * length + t] = std::lerp(nearest(main, c, moved), nearest(other, c, moved), share);
  }
  for (std::size_t c = 0; is_bold && c < main.channels(); ++c) {
    const auto own = std::span(values).subspan(c * length, length);
    const double mean = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(length);
    const double level = mean + diversities_[c].level * (2 * random.uniform() - 1);
    const double change = diversities_[c].gain * (2 * random.uniform() - 1);
    const double gain = change > 0 ? 1 + change : 1 / (1 - change);
    for (double& value : own) value = level + gain * (value - mean);
  }
  return {values.data(), main.channels(), length};
}

}  // namespace shapejit::prune
