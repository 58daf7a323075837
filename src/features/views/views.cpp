#include "views/views.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <span>

#include "base/fail.hpp"
#include "base/median_length.hpp"
#include "base/memory_budget.hpp"
#include "views/fourier.hpp"

namespace shapejit {

std::string_view to_string(View view) {
  constexpr std::array<std::string_view, views::view_count> names{"raw", "difference",
                                                                  "periodogram", "hilbert"};
  return names.at(static_cast<std::size_t>(view));
}

}  // namespace shapejit

namespace shapejit::views {
namespace {

/// Bounds the memory and the time of one FFT.
constexpr std::size_t max_segment_length = 1 << 20;

void write_difference(const SeriesView& series, std::size_t channel, std::span<double> result) {
  result[0] = 0;
  series.visit(channel, [&](auto values) {
    for (std::size_t t = 0; t + 1 < values.size(); ++t)
      result[t] = static_cast<double>(values[t + 1]) - values[t];
  });
}

void write_centered(const SeriesView& series, std::size_t channel, double unit,
                    std::span<double> result) {
  double sum = 0;
  for (std::size_t t = 0; t < result.size(); ++t)
    sum += result[t] = (series(channel, t) - series(channel, 0)) / unit;
  for (double& value : result) value -= sum / static_cast<double>(result.size());
}

/// The one-sided power density of the series about its mean, averaged over its segments. The mean
/// would only add a peak at frequency 0, beside which all other windows would count as flat.
void write_periodogram(const SeriesView& series, std::size_t channel, const PeriodogramScale& scale,
                       const PowerSpectrum& spectrum, std::span<double> result) {
  const auto length = static_cast<double>(series.length());
  std::vector<double> centered(series.length());
  write_centered(series, channel, scale.unit, centered);

  std::ranges::fill(result, 0);
  const std::size_t segment = scale.segment_length;
  for (std::size_t first = 0; first < centered.size(); first += segment) {
    spectrum.add(std::span(centered).subspan(first, std::min(segment, centered.size() - first)),
                 result);
  }
  // What is left at frequency 0 of a single segment is rounding.
  if (centered.size() <= segment) result[0] = 0;
  for (std::size_t k = 0; k < result.size(); ++k) {
    const bool has_mirror_image = k != 0 && 2 * k != segment;
    result[k] *= (has_mirror_image ? 2 : 1) / length;
  }
}

PeriodogramScale choose_periodogram_scale(SeriesBatch series) {
  double widest = 0;
  for (const SeriesView& one : series) {
    for (std::size_t channel = 0; channel < one.channels(); ++channel) {
      one.visit(channel, [&](auto values) {
        const auto [low, high] = std::ranges::minmax(values);
        widest = std::max(widest, static_cast<double>(high) - low);
      });
    }
  }
  // A power of two changes no digit. Steps of 2¹² leave ordinary data in its own unit.
  constexpr int step = 12;
  const int exponent = widest > 0 ? std::ilogb(widest) / step * step : 0;
  return {std::clamp<std::size_t>(median_length(series), 2, max_segment_length),
          std::ldexp(1.0, exponent)};
}

}  // namespace

FittedView FittedView::fit(View kind, SeriesBatch series) {
  return {kind, kind == View::periodogram ? choose_periodogram_scale(series) : PeriodogramScale()};
}

void FittedView::check() const {
  if (static_cast<std::size_t>(kind) >= view_count) reject("the model has an unknown view");
  if (kind != View::periodogram) return;
  const auto [segment, unit] = periodogram;
  if (segment < 2 || segment > max_segment_length) {
    reject("the periodogram's segments have {} points; they must have from 2 to {}", segment,
           max_segment_length);
  }
  if (!std::isfinite(unit) || unit <= 0)
    reject("the periodogram's unit is {}; it must be positive and finite", unit);
}

std::size_t FittedView::length_of(std::size_t length) const {
  if (kind == View::periodogram) return periodogram.segment_length / 2 + 1;
  return kind == View::difference ? std::max<std::size_t>(length, 2) - 1 : length;
}

void FittedView::trace_back(const Matrix& seen, Matrix& series) const {
  if (kind == View::periodogram) return;
  const std::size_t next = kind == View::difference && series.columns() > 1 ? 1 : 0;
  for (std::size_t channel = 0; channel < seen.rows(); ++channel) {
    for (std::size_t t = 0; t < seen.columns(); ++t) {
      series(channel, t) += seen(channel, t) / 2;
      series(channel, t + next) += seen(channel, t) / 2;
    }
  }
}

ViewedSeries::ViewedSeries(const Stage& stage, const FittedView& view, SeriesBatch series,
                           std::span<const std::uint32_t> only)
    : series_(series.begin(), series.end()) {
  if (view.kind == View::raw || series.empty()) return;
  std::vector<std::size_t> offsets{0};
  for (const SeriesView& one : series) {
    offsets.push_back(offsets.back() + one.channels() * view.length_of(one.length()));
  }
  const std::size_t points = offsets.back();
  require_memory(stage.options(), series, points * sizeof(double), "a view of the series");
  double* const values = values_.reserve(points);

  std::optional<PowerSpectrum> spectrum;
  if (view.kind == View::periodogram) spectrum.emplace(view.periodogram.segment_length);
  std::map<std::size_t, HilbertTransform> hilberts;
  for (std::size_t i = 0; view.kind == View::hilbert && i < series.size(); ++i) {
    const std::size_t size = HilbertTransform::size_for(series[i].length());
    hilberts.try_emplace(size, size);
  }
  const std::size_t channels = series[0].channels();
  for (std::size_t i = 0; i < series.size(); ++i)
    series_[i] = SeriesView(values + offsets[i], channels, view.length_of(series[i].length()));
  const std::size_t made = only.empty() ? channels : only.size();
  const ParallelTask task = [&](std::size_t index, unsigned) {
    const std::size_t i = index / made;
    const std::size_t channel = only.empty() ? index % made : only[index % made];
    const std::size_t length = series_[i].length();
    const std::span result(values + offsets[i] + channel * length, length);
    if (spectrum) {
      write_periodogram(series[i], channel, view.periodogram, *spectrum, result);
    } else if (view.kind == View::hilbert) {
      write_centered(series[i], channel, 1, result);
      hilberts.at(HilbertTransform::size_for(length)).apply(result);
    } else {
      write_difference(series[i], channel, result);
    }
  };
  const std::size_t cost = (view.kind == View::difference ? 10 : 1000) * (points / channels) * made;
  stage.sized_for(static_cast<double>(cost)).for_each(series.size() * made, task);
}

}  // namespace shapejit::views
