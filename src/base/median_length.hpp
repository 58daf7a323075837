#pragma once

#include <algorithm>

#include "shapejit/series.hpp"

namespace shapejit {

/// The upper one of an even number. There must be a series.
inline std::size_t median_length(SeriesBatch series) {
  std::vector<std::size_t> lengths(series.size());
  std::ranges::transform(series, lengths.begin(), &SeriesView::length);
  const auto median = lengths.begin() + std::ssize(lengths) / 2;
  std::ranges::nth_element(lengths, median);
  return *median;
}

}  // namespace shapejit
