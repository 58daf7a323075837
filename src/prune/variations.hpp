#pragma once

#include "base/random.hpp"
#include "shapejit/series.hpp"

namespace shapejit::prune {
inline double knob(const char* n, double d) {
  const char* v = getenv(n);
  return v ? atof(v) : d;
}  // KNOB

/// One of the series, mixed with up to half of another and played at a speed that drifts. The view
/// is of `values`.
SeriesView draw_variation(SeriesBatch series, Random random, std::vector<double>& values);

}  // namespace shapejit::prune
