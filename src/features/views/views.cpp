#include "views/views.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <span>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "views/spectra.hpp"

namespace shapejit {

std::string_view to_string(View view) {
  constexpr std::array<std::string_view, views::view_count> names{
      "raw",      "difference", "periodogram", "hilbert", "second difference",
      "spectrum", "spectrogram"};
  return names.at(static_cast<std::size_t>(view));
}

}  // namespace shapejit

namespace shapejit::views {
namespace {

bool is_spectral(View kind) {
  return kind == View::periodogram || kind == View::spectrum || kind == View::spectrogram;
}

/// How many differences it takes.
std::size_t order_of(View kind) {
  return kind == View::difference ? 1 : kind == View::second_difference ? 2 : 0;
}

void write_difference(const SeriesView& series, std::size_t channel, std::size_t order,
                      std::span<double> result) {
  result[0] = 0;
  series.visit(channel, [&](auto values) {
    const auto step = [&](std::size_t t) { return static_cast<double>(values[t + 1]) - values[t]; };
    for (std::size_t t = 0; order == 1 && t + 1 < values.size(); ++t) result[t] = step(t);
    for (std::size_t t = 0; order == 2 && t + 2 < values.size(); ++t)
      result[t] = step(t + 1) - step(t);
  });
}

}  // namespace

FittedView FittedView::fit(View kind, SeriesBatch series) {
  return {kind, is_spectral(kind) ? choose_scale(kind, series) : PeriodogramScale()};
}

void FittedView::check() const {
  if (static_cast<std::size_t>(kind) >= view_count) reject("the model has an unknown view");
  if (!is_spectral(kind)) return;
  const auto [segment, unit] = periodogram;
  const std::size_t least = kind == View::spectrogram ? least_frame_length : 2;
  if (segment < least || segment > max_segment_length) {
    reject("the {}'s segments have {} points; they must have from {} to {}", to_string(kind),
           segment, least, max_segment_length);
  }
  if (!std::isfinite(unit) || unit <= 0)
    reject("the {}'s unit is {}; it must be positive and finite", to_string(kind), unit);
}

std::size_t FittedView::length_of(std::size_t length) const {
  if (kind == View::spectrogram) return frame_count(periodogram, length);
  if (is_spectral(kind)) return periodogram.segment_length / 2 + 1;
  return std::max(length, order_of(kind) + 1) - order_of(kind);
}

std::size_t FittedView::bands() const {
  return kind == View::spectrogram ? band_count : 1;
}

ViewLayout FittedView::layout() const {
  if (kind == View::spectrogram) return {bands(), frame_step(periodogram)};
  return {1, is_spectral(kind) ? 0U : 1U};
}

std::vector<std::uint32_t> FittedView::channels_of(std::span<const std::uint32_t> channels) const {
  std::vector<std::uint32_t> own;
  for (const std::uint32_t channel : channels) {
    for (std::size_t band = 0; band < bands(); ++band) own.push_back(channel * bands() + band);
  }
  return own;
}

std::vector<std::uint32_t> FittedView::sources_of(std::span<const std::uint32_t> channels) const {
  std::vector<std::uint32_t> sources(channels.begin(), channels.end());
  for (std::uint32_t& channel : sources) channel /= bands();
  sources.erase(std::ranges::unique(sources).begin(), sources.end());
  return sources;
}

void FittedView::trace_back(const Matrix& seen, Matrix& series) const {
  const std::size_t step = layout().step;
  if (step == 0) return;
  // Each point of the view stands for a run of the series.
  const std::size_t span =
      std::min(kind == View::spectrogram ? periodogram.segment_length : order_of(kind) + 1,
               series.columns());
  for (std::size_t channel = 0; channel < seen.rows(); ++channel) {
    const std::span<double> points = series.row(channel / bands());
    for (std::size_t t = 0; t < seen.columns(); ++t) {
      for (double& point : points.subspan(t * step, span))
        point += seen(channel, t) / static_cast<double>(span);
    }
  }
}

ViewedSeries::ViewedSeries(const Stage& stage, const FittedView& view, SeriesBatch series,
                           std::span<const std::uint32_t> only)
    : series_(series.begin(), series.end()) {
  if (view.kind == View::raw || series.empty()) return;
  std::vector<std::size_t> offsets{0};
  for (const SeriesView& one : series) {
    offsets.push_back(offsets.back() +
                      one.channels() * view.bands() * view.length_of(one.length()));
  }
  const std::size_t points = offsets.back();
  require_memory(stage.options(), series, points * sizeof(double), "a view of the series");
  double* const values = values_.reserve(points);

  std::optional<Spectra> spectra;
  if (is_spectral(view.kind)) spectra.emplace(view.kind, view.periodogram);
  std::map<std::size_t, HilbertTransform> hilberts;
  for (std::size_t i = 0; view.kind == View::hilbert && i < series.size(); ++i) {
    const std::size_t size = HilbertTransform::size_for(series[i].length());
    hilberts.try_emplace(size, size);
  }
  const std::size_t channels = series[0].channels();
  for (std::size_t i = 0; i < series.size(); ++i)
    series_[i] = SeriesView(values + offsets[i], channels * view.bands(),
                            view.length_of(series[i].length()));
  const std::vector<std::uint32_t> sources = view.sources_of(only);
  const std::size_t made = only.empty() ? channels : sources.size();
  const ParallelTask task = [&](std::size_t index, unsigned) {
    const std::size_t i = index / made;
    const std::size_t channel = only.empty() ? index % made : sources[index % made];
    const std::size_t length = series_[i].length() * view.bands();
    const std::span result(values + offsets[i] + channel * length, length);
    if (spectra) {
      spectra->write(series[i], channel, result);
    } else if (view.kind == View::hilbert) {
      write_centered(series[i], channel, 1, result);
      hilberts.at(HilbertTransform::size_for(length)).apply(result);
    } else {
      write_difference(series[i], channel, order_of(view.kind), result);
    }
  };
  const std::size_t cost = (order_of(view.kind) > 0 ? 10 : 1000) * (points / channels) * made;
  stage.sized_for(static_cast<double>(cost)).for_each(series.size() * made, task);
}

}  // namespace shapejit::views
