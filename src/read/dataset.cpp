#include "shapejit/dataset.hpp"

#include <numeric>

#include "base/report.hpp"
#include "read/rows.hpp"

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
         &Dataset::recordings, &Dataset::starts, &Dataset::times);
  }
  return chosen;
}

std::string Dataset::place_of(std::size_t series) const {
  if (series < lines.size()) return fmt::format("{}:{}", source, lines[series]);
  if (series < recordings.size())
    return fmt::format("{}, recording {}", source, recordings[series]);
  return fmt::format("{}, series {}", source, series + 1);
}

void Dataset::use(const Engine& engine,
                  const std::function<void(const Engine&, SeriesBatch)>& work) const {
  RunOptions run = engine.run_options();
  run.on_warning = [&](const Warning& warning) {
    const auto line = [&](const SeriesPlace& at) { return "at " + place_of(at.series); };
    warn(engine.run_options(), warning.kind, reworded<SeriesPlace>(warning.diagnostic, line));
  };
  try {
    work(engine.with(std::move(run)), series());
  } catch (const InputError& error) {
    const Diagnostic message = error.diagnostic();
    const auto place = message.place();
    if (!place || place->series >= size()) reject("{}: {}", source, message);
    // The library counts from 0, and messages about files from 1.
    reject("{}: {}", place_of(place->series),
           reworded<SeriesPlace>(message, [](const SeriesPlace& at) {
             return at.channel && at.point
                        ? fmt::format("channel {}, value {}", *at.channel + 1, *at.point + 1)
                        : "the series";
           }));
  }
}

std::vector<double> without_gaps(const SeriesView& series) {
  read::Row row{{}, series.channels()};
  for (std::size_t c = 0; c < row.channels; ++c)
    series.visit(
        c, [&](auto values) { row.values.insert(row.values.end(), values.begin(), values.end()); });
  std::vector<double> values;
  row.append_to(values, ReadOptions::Missing::interpolate);
  return values;
}

}  // namespace shapejit
