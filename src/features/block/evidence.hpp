#pragma once

#include <cstdint>
#include <span>

#include "shapejit/matrix.hpp"
#include "shapejit/series.hpp"

// Where in a series the evidence for a score lies.
namespace shapejit::detail {

/// Which points a shapelet's windows have.
struct Footprint {
  std::span<const std::uint32_t> channels;
  std::size_t length = 0;
  std::size_t dilation = 1;
  std::size_t padding = 0;
  std::size_t period = SIZE_MAX;  ///< After which a window wraps around.
};

/// An amount for each point of each channel. What falls beyond the series is dropped.
class EvidenceMap {
 public:
  explicit EvidenceMap(const SeriesView& series)
      : series_(series), amounts_(series.channels(), series.length()) {}

  /// Shares the amount of each window from `first` on equally among its points.
  void add_windows(const Footprint& footprint, std::size_t first, std::span<const float> amounts);
  /// Shares it among the points of one window. Channels that resemble `values` get more.
  template <class Value>
  void add_match(const Footprint& footprint, std::size_t window, const Value* values,
                 double amount);

  const SeriesView& series() const { return series_; }
  const Matrix& amounts() const { return amounts_; }

 private:
  SeriesView series_;
  Matrix amounts_;
  std::vector<double> shares_;
};

/// Adds Σ weight · min(max(bound − level, 0), cap) over the lanes to the sum of each window, to a
/// thousandth of the greatest weight. `levels` has `width` lanes for each window, a power of two up
/// to 64, and the other lists may have fewer.
void weigh_windows(const std::int16_t* levels, std::size_t width,
                   std::span<const std::int16_t> bounds, std::span<const double> weights,
                   std::int16_t cap, std::span<float> sums);

}  // namespace shapejit::detail
