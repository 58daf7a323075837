#include "shapejit/dataset.hpp"

#include <numeric>

#include "datasets/places.hpp"
#include "datasets/row.hpp"

namespace shapejit {

std::vector<SeriesView> Dataset::series() const {
  std::vector<SeriesView> views;
  views.reserve(size());
  const double* next = values.data();
  for (const std::size_t length : lengths) {
    views.push_back(SeriesView(next, channels, length).described_by(schema.get()));
    next += channels * length;
  }
  return views;
}

Dataset Dataset::select(std::span<const std::size_t> indices) const {
  Dataset chosen{.name = name, .channels = channels, .source = source, .schema = schema};
  std::vector<std::size_t> ends(size());
  std::partial_sum(lengths.begin(), lengths.end(), ends.begin());
  for (const std::size_t i : indices) {
    const double* const end = values.data() + ends.at(i) * channels;
    chosen.values.insert(chosen.values.end(), end - lengths[i] * channels, end);
    const auto copy = [&](auto... fields) {
      (((this->*fields).empty() ? void() : (chosen.*fields).push_back((this->*fields)[i])), ...);
    };
    copy(&Dataset::lengths, &Dataset::labels, &Dataset::targets, &Dataset::lines, &Dataset::groups,
         &Dataset::recordings, &Dataset::starts);
  }
  return chosen;
}

std::string Dataset::place_of(std::size_t series) const {
  return datasets::place_in(*this, series);
}

void Dataset::use(const Engine& engine,
                  const std::function<void(const Engine&, SeriesBatch)>& work) const {
  datasets::with_places_of(*this, engine, work);
}

std::vector<double> without_gaps(const SeriesView& series) {
  datasets::Row row{{}, series.channels()};
  for (std::size_t c = 0; c < row.channels; ++c)
    series.visit(
        c, [&](auto values) { row.values.insert(row.values.end(), values.begin(), values.end()); });
  std::vector<double> values;
  row.append_to(values, ReadOptions::Missing::interpolate);
  return values;
}

}  // namespace shapejit
