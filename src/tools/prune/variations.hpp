#pragma once

#include <vector>

#include "base/random.hpp"
#include "shapejit/series.hpp"

namespace shapejit::prune {

/// Series like the given ones, on which a small model can imitate the full one.
class Variations {
 public:
  /// The series must outlive it.
  explicit Variations(SeriesBatch series);

  /// One of the series with up to half of another, mixed in or spliced in, and played a little
  /// early or late at a speed that drifts. A bold one is also as from another person or sensor: it
  /// is faster or slower, and each channel has another gain and level, as far as those differ
  /// between the series. The view is of `values`.
  SeriesView draw(Random random, bool is_bold, std::vector<double>& values) const;

 private:
  struct Diversity {
    double level = 0;
    double gain = 0;  ///< Of the spread, as a share.
  };

  SeriesBatch series_;
  std::vector<Diversity> diversities_;  ///< Of each channel.
};

}  // namespace shapejit::prune
