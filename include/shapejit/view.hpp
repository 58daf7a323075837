#pragma once

#include <cstddef>
#include <string_view>

namespace shapejit {

/// What shapelets see of a series. Model files store the numbers, so new views go at the end.
enum class View { raw, difference, periodogram, hilbert, second_difference, spectrum, spectrogram };

std::string_view to_string(View view);

struct ViewLayout {
  /// Channel c of a series is shown by so many channels of the view, from c · bands on. They rise
  /// in frequency.
  std::size_t bands = 1;
  /// The points of a series from one point of the view to the next, or 0 if those are frequencies.
  std::size_t step = 1;
};

/// What makes the periodograms, spectra or spectrograms of all series comparable. Fitting chooses
/// it.
struct PeriodogramScale {
  /// Bin k is the frequency k / segment_length. A shorter series is padded with zeros, and a longer
  /// one is averaged over segments of this many points.
  std::size_t segment_length = 0;
  /// Values are divided by this, so that their squares neither overflow nor vanish.
  double unit = 1;

  bool operator==(const PeriodogramScale&) const = default;
};

}  // namespace shapejit
