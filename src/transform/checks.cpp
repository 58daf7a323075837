#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "shapejit/limits.hpp"
#include "transform/features.hpp"

namespace shapejit {

void check_values(SeriesBatch series, std::size_t channels, Precision precision) {
  const bool single = precision == Precision::float32 || precision == Precision::int16;
  const double greatest = single ? limits::max_value_float32 : limits::max_value_float64;
  for (std::size_t i = 0; i < series.size(); ++i) {
    const SeriesView& view = series[i];
    if (view.channels() != channels) {
      reject("series {} has {} channel{}, but {} {} expected", i, view.channels(),
             view.channels() == 1 ? "" : "s", channels, channels == 1 ? "is" : "are");
    }
    if (view.length() == 0) reject("series {} is empty", i);
    if (view.length() > limits::max_series_length) {
      reject("series {} has {} points; the limit is {}", i, view.length(),
             limits::max_series_length);
    }
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const std::size_t time = view.visit(channel, [&](auto values) -> std::size_t {
        return std::ranges::find_if_not(values, [&](double x) { return std::abs(x) <= greatest; }) -
               values.begin();
      });
      if (time == view.length()) continue;
      const double value = view(channel, time);
      const std::string place = fmt::format("series {}, channel {}, point {}", i, channel, time);
      if (std::isnan(value)) reject("{}: the value is NaN", place);
      if (std::isinf(value)) reject("{}: the value is infinity", place);
      reject("{}: {} is too large, as distances could overflow beyond {}; scale the data down{}",
             place, value, greatest, single ? " or use precision float64" : "");
    }
  }
}

void warn_of_short_series(const Engine& engine, SeriesBatch series, std::size_t min_length) {
  const auto count = std::ranges::count_if(
      series, [&](const SeriesView& view) { return view.length() < min_length; });
  if (count == 0) return;
  warn(engine.run_options(), Warning::Kind::data,
       fmt::format("{} of {} series had fewer than {} points (min_length), and were extended by "
                   "repeating their last value",
                   count, series.size(), min_length));
}

void check_input(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series) {
  check_values(series, transform.channels(), transform.parts().precision);
  warn_of_short_series(engine, series, transform.parts().min_length);
}

}  // namespace shapejit
