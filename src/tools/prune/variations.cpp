#include "prune/variations.hpp"

#include <algorithm>
#include <array>
#include <cmath>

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

}  // namespace

SeriesView draw_variation(SeriesBatch series, Random random, std::vector<double>& values) {
  const SeriesView& main = series[random.below(series.size())];
  const SeriesView& other = series[random.below(series.size())];
  const bool is_spliced = random.uniform() < 0.5;
  const double admixture = random.uniform() / 2;
  const double middle = random.uniform();
  std::array<double, 5> shifts{};
  const double common = 0.02 * (2 * random.uniform() - 1);
  for (double& one : shifts) one = common + 0.01 * (2 * random.uniform() - 1);
  const std::size_t length = main.length();
  values.resize(main.channels() * length);
  for (std::size_t t = 0; t < length; ++t) {
    const double place =
        static_cast<double>(t) / static_cast<double>(std::max<std::size_t>(length - 1, 1));
    const double moved = place + interpolated<double>(shifts, place);
    const double share =
        is_spliced ? std::clamp(10 * (admixture / 2 - std::abs(place - middle)) + 0.5, 0.0, 1.0)
                   : admixture;
    for (std::size_t c = 0; c < main.channels(); ++c)
      values[c * length + t] = std::lerp(nearest(main, c, moved), nearest(other, c, moved), share);
  }
  return {values.data(), main.channels(), length};
}

}  // namespace shapejit::prune
