#include "shapejit/dataset.hpp"

#include "datasets/folds.hpp"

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

Dataset datasets::select_series(const Dataset& data, SeriesBatch views,
                                std::span<const std::size_t> indices) {
  Dataset chosen{.name = data.name,
                 .channels = data.channels,
                 .source = data.source,
                 .channel_names = data.channel_names,
                 .reading = data.reading};
  for (const std::size_t i : indices) {
    for (std::size_t c = 0; c < data.channels; ++c)
      views[i].visit(c, [&](auto values) {
        chosen.values.insert(chosen.values.end(), values.begin(), values.end());
      });
    const auto copy = [&](auto... fields) {
      (((data.*fields).empty() ? void() : (chosen.*fields).push_back((data.*fields)[i])), ...);
    };
    copy(&Dataset::lengths, &Dataset::labels, &Dataset::targets, &Dataset::lines, &Dataset::groups,
         &Dataset::recordings, &Dataset::starts);
  }
  return chosen;
}

}  // namespace shapejit
