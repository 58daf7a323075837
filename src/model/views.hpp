#pragma once

#include <cstddef>
#include <vector>

#include "model/stage.hpp"
#include "shapejit/ensemble.hpp"

namespace shapejit::model {

/// The longest segment of a periodogram, which bounds the memory and the time of one FFT.
inline constexpr std::size_t max_segment_length = 1 << 20;

/// The scale that suits these training series.
PeriodogramScale choose_periodogram_scale(SeriesBatch series);

/// The number of points that a view has of a series of this length.
std::size_t view_length(View view, const PeriodogramScale& scale, std::size_t length);

/// Series as a view shows them. The raw view copies nothing.
class ViewedSeries {
 public:
  ViewedSeries(const Stage& stage, View view, const PeriodogramScale& scale, SeriesBatch series);
  ViewedSeries(const ViewedSeries&) = delete;
  ViewedSeries& operator=(const ViewedSeries&) = delete;

  SeriesBatch series() const { return series_; }

 private:
  std::vector<double> values_;
  std::vector<SeriesView> series_;
};

}  // namespace shapejit::model
