#include "shapejit/dataset.hpp"

namespace shapejit {

std::vector<SeriesView> Dataset::series() const {
  std::vector<SeriesView> views;
  views.reserve(size());
  const double* next = values.data();
  for (const std::size_t length : lengths) {
    views.emplace_back(next, channels, length);
    next += channels * length;
  }
  return views;
}

}  // namespace shapejit
