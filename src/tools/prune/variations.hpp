#pragma once

#include "base/random.hpp"
#include "shapejit/series.hpp"

namespace shapejit::prune {

/// One of the series with up to half of another, mixed in or spliced in, and played a little early
/// or late at a speed that drifts. The view
/// is of `values`.
SeriesView draw_variation(SeriesBatch series, Random random, std::vector<double>& values);

}  // namespace shapejit::prune
