#include "datasets/places.hpp"

namespace shapejit::datasets {

std::string place_in(const Dataset& data, std::size_t series) {
  if (series < data.lines.size()) return fmt::format("{}:{}", data.source, data.lines[series]);
  if (series < data.recordings.size())
    return fmt::format("{}, recording {}", data.source, data.recordings[series]);
  return fmt::format("{}, series {}", data.source, series + 1);
}

void require_channels(const Dataset& data, std::size_t channels, std::string_view other) {
  if (data.channels == channels) return;
  reject("{}: the series has {} channel(s), but {} has {}", place_in(data, 0), data.channels, other,
         channels);
}

void rethrow_with_place(const InputError& error, const Dataset& data) {
  const Diagnostic message = error.diagnostic();
  const auto place = message.place();
  if (!place || place->series >= data.size()) reject("{}: {}", data.source, message);
  // The library counts from 0, and messages about files from 1.
  const auto in_line = [](const SeriesPlace& at) -> std::string {
    if (!at.channel || !at.point) return "the series";
    return fmt::format("channel {}, value {}", *at.channel + 1, *at.point + 1);
  };
  reject("{}: {}", place_in(data, place->series), reworded<SeriesPlace>(message, in_line));
}

Engine engine_for_file(const Engine& engine, const Dataset& data) {
  RunOptions run = engine.run_options();
  run.on_warning = [&](const Warning& warning) {
    const auto line = [&](const SeriesPlace& at) { return "at " + place_in(data, at.series); };
    warn(engine.run_options(), warning.kind, reworded<SeriesPlace>(warning.diagnostic, line));
  };
  return engine.with(std::move(run));
}

}  // namespace shapejit::datasets
