#include "series/values.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/vectorized.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

template <class T>
[[gnu::always_inline]] inline bool all_within(std::span<const T> values, double greatest) {
  std::int64_t beyond = 0;
  for (const double value : values) beyond |= std::abs(value) <= greatest ? 0 : -1;
  return beyond == 0;
}

SHAPEJIT_VECTORIZED bool are_within(std::span<const double> values, double greatest) {
  return all_within(values, greatest);
}

SHAPEJIT_VECTORIZED bool are_within(std::span<const float> values, double greatest) {
  return all_within(values, greatest);
}

}  // namespace

void check_values(SeriesBatch series, std::size_t channels, Precision precision,
                  std::span<const std::uint32_t> only) {
  const bool single = precision == Precision::float32 || precision == Precision::int16;
  const double greatest = single ? limits::max_value_float32 : limits::max_value_float64;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const SeriesView& view = series[i];
    if (view.channels() != channels) {
      reject("{} has {} channel{}, but {} {} expected", place_of(i), view.channels(),
             view.channels() == 1 ? "" : "s", channels, channels == 1 ? "is" : "are");
    }
    if (view.length() == 0) reject("{} is empty", place_of(i));
    if (view.length() > limits::max_series_length) {
      reject("{} has {} points; the limit is {}", place_of(i), view.length(),
             limits::max_series_length);
    }
    for (std::size_t rank = 0; rank < (only.empty() ? channels : only.size()); ++rank) {
      const std::size_t channel = only.empty() ? rank : only[rank];
      if (view.visit(channel, [&](auto values) { return are_within(values, greatest); })) continue;
      const std::size_t time = view.visit(channel, [&](auto values) -> std::size_t {
        return std::ranges::find_if_not(values, [&](double x) { return std::abs(x) <= greatest; }) -
               values.begin();
      });
      const double value = view(channel, time);
      const Diagnostic place = place_of(i, channel, time);
      if (std::isnan(value)) reject("{}: the value is NaN", place);
      if (std::isinf(value)) reject("{}: the value is infinity", place);
      reject("{}: {} is too large, as distances could overflow beyond {}; scale the data down{}",
             place, value, greatest,
             single ? compose(" or use {}", option_named("precision", "float64")) : Diagnostic());
    }
  }
}

}  // namespace shapejit
