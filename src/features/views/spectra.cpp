#include "views/spectra.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/logarithm.hpp"
#include "base/median_length.hpp"

namespace shapejit::views {
namespace {

/// Makes powers relative to their mean, and returns that.
double relate_to_mean(std::span<double> powers) {
  const double mean =
      std::accumulate(powers.begin(), powers.end(), 0.0) / static_cast<double>(powers.size());
  const double factor = mean > 1e-290 ? 1 / mean : 0;
  for (double& power : powers) power *= factor;
  return mean;
}

std::size_t segment_length_for(View kind, std::size_t length) {
  if (kind == View::spectrogram) {
    // Frames of about 4√length points resolve time and frequency alike.
    const int exponent = (static_cast<int>(std::bit_width(length)) + 4) / 2;
    return std::clamp<std::size_t>(std::size_t{1} << exponent, least_frame_length, 4096);
  }
  if (kind == View::periodogram) return std::clamp<std::size_t>(length, 2, max_segment_length);
  length = std::clamp<std::size_t>(length, 2, 8192);
  while (!PowerSpectrum::is_quick(length)) ++length;
  return length;
}

}  // namespace

PeriodogramScale choose_scale(View kind, SeriesBatch series) {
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
  return {segment_length_for(kind, median_length(series)), std::ldexp(1.0, exponent)};
}

std::size_t frame_count(const PeriodogramScale& scale, std::size_t length) {
  return (std::max(length, scale.segment_length) - scale.segment_length) / frame_step(scale) + 1;
}

std::vector<std::size_t> band_edges(const PeriodogramScale& scale) {
  // Each band is a sixteenth wider than the last.
  std::vector<double> places{0};
  for (double width = 1; places.size() < band_count + 2; width *= 1.0625)
    places.push_back(places.back() + width);
  const double bins = static_cast<double>(scale.segment_length) / 2;
  std::vector<std::size_t> edges{0};
  while (edges.size() < places.size())
    edges.push_back(std::max(
        edges.back() + 1, static_cast<std::size_t>(bins * (places[edges.size()] / places.back()))));
  return edges;
}

void write_centered(const SeriesView& series, std::size_t channel, double unit,
                    std::span<double> result) {
  double sum = 0;
  for (std::size_t t = 0; t < result.size(); ++t)
    sum += result[t] = (series(channel, t) - series(channel, 0)) / unit;
  for (double& value : result) value -= sum / static_cast<double>(result.size());
}

Spectra::Spectra(View kind, const PeriodogramScale& scale)
    : kind_(kind), scale_(scale), spectrum_(scale.segment_length) {
  if (kind == View::spectrogram) edges_ = band_edges(scale);
}

void Spectra::write(const SeriesView& series, std::size_t channel, std::span<double> result) const {
  // The mean would only add a peak at frequency 0, beside which all other windows would be flat.
  std::vector<double> centered(series.length());
  write_centered(series, channel, scale_.unit, centered);
  std::ranges::fill(result, 0);
  if (kind_ == View::spectrogram) {
    write_bands(centered, result);
    relate_to_mean(result);
    // A logarithm would make as much of the noise in the pauses as of the sound.
    for (double& power : result) power = std::sqrt(std::sqrt(power));
    return;
  }
  write_periodogram(centered, result);
  if (kind_ == View::periodogram) return;
  result[0] = result[1];
  int exponent = 0;
  const double mantissa = std::frexp(std::max(relate_to_mean(result), 1e-60), &exponent);
  const double level =
      exponent + static_cast<double>(binary_logarithm(static_cast<float>(mantissa)));
  // Rounding is far below the floor.
  for (double& power : result) power = level + binary_logarithm(static_cast<float>(power) + 1e-6F);
}

/// The one-sided power density, averaged over the segments.
void Spectra::write_periodogram(std::span<const double> centered, std::span<double> result) const {
  const std::size_t segment = scale_.segment_length;
  for (std::size_t first = 0; first < centered.size(); first += segment)
    spectrum_.add(centered.subspan(first, std::min(segment, centered.size() - first)), result);
  // What is left at frequency 0 of a single segment is rounding.
  if (centered.size() <= segment) result[0] = 0;
  for (std::size_t k = 0; k < result.size(); ++k) {
    const bool has_mirror_image = k != 0 && 2 * k != segment;
    result[k] *= (has_mirror_image ? 2 : 1) / static_cast<double>(centered.size());
  }
}

/// Band after band: the mean power under a triangle, of frames that taper to both ends.
void Spectra::write_bands(std::span<const double> centered, std::span<double> result) const {
  const std::size_t frames = result.size() / band_count;
  std::vector<double> frame(std::min(scale_.segment_length, centered.size()));
  std::vector<double> powers(scale_.segment_length / 2 + 1);
  std::vector<double> taper(frame.size());
  for (std::size_t t = 0; t < taper.size(); ++t) {
    const double place = (2 * static_cast<double>(t) + 1) / static_cast<double>(taper.size()) - 1;
    taper[t] = (1 - place * place) * (1 - place * place);
  }
  for (std::size_t f = 0; f < frames; ++f) {
    std::ranges::transform(taper, centered.subspan(f * frame_step(scale_)), frame.begin(),
                           std::multiplies());
    std::ranges::fill(powers, 0);
    spectrum_.add(frame, powers);
    for (std::size_t b = 0; b < band_count; ++b) {
      const auto [low, peak, high] = std::array{edges_[b], edges_[b + 1], edges_[b + 2]};
      double rising = 0;
      double falling = 0;
      for (std::size_t k = low; k < peak; ++k) rising += static_cast<double>(k - low) * powers[k];
      for (std::size_t k = peak; k < high; ++k)
        falling += static_cast<double>(high - k) * powers[k];
      result[b * frames + f] =
          (rising / static_cast<double>(peak - low) + falling / static_cast<double>(high - peak)) /
          static_cast<double>(high - low);
    }
  }
}

}  // namespace shapejit::views
