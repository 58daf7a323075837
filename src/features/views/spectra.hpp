#pragma once

#include "shapejit/series.hpp"
#include "shapejit/view.hpp"
#include "views/fourier.hpp"

// The views of a series' frequencies. docs/stacked.md defines the spectrum and the spectrogram.
namespace shapejit::views {

/// Bounds the memory and the time of one FFT.
inline constexpr std::size_t max_segment_length = 1 << 20;
inline constexpr std::size_t band_count = 16;
/// A frame must have a frequency for each band.
inline constexpr std::size_t least_frame_length = 64;

PeriodogramScale choose_scale(View kind, SeriesBatch series);

/// From the start of one frame of a spectrogram to the next.
inline std::size_t frame_step(const PeriodogramScale& scale) {
  return scale.segment_length / 4;
}
std::size_t frame_count(const PeriodogramScale& scale, std::size_t length);
/// The frequencies at which the bands begin, peak and end: band b has those from b to b + 2.
std::vector<std::size_t> band_edges(const PeriodogramScale& scale);

/// A channel less its mean, in a unit.
void write_centered(const SeriesView& series, std::size_t channel, double unit,
                    std::span<double> result);

/// Writes one of these views of a channel. Threads may share one.
class Spectra {
 public:
  Spectra(View kind, const PeriodogramScale& scale);

  void write(const SeriesView& series, std::size_t channel, std::span<double> result) const;

 private:
  void write_periodogram(std::span<const double> centered, std::span<double> result) const;
  void write_bands(std::span<const double> centered, std::span<double> result) const;

  View kind_;
  PeriodogramScale scale_;
  PowerSpectrum spectrum_;
  std::vector<std::size_t> edges_;
};

}  // namespace shapejit::views
