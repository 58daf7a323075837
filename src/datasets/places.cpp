#include "datasets/places.hpp"

namespace shapejit::datasets {

void require_channels(const Dataset& data, std::size_t channels, std::string_view other) {
  if (data.channels == channels) return;
  reject("{}:{}: the series has {} channel(s), but {} has {}", data.source, data.lines.front(),
         data.channels, other, channels);
}

void rethrow_with_place(const InputError& error, const Dataset& data) {
  const Diagnostic message = error.diagnostic();
  const auto place = message.place();
  if (!place || place->series >= data.lines.size()) reject("{}: {}", data.source, message);
  // The library counts from 0, and messages about files from 1.
  const auto in_line = [](const SeriesPlace& at) -> std::string {
    if (!at.channel || !at.point) return "the series";
    return fmt::format("channel {}, value {}", *at.channel + 1, *at.point + 1);
  };
  reject("{}:{}: {}", data.source, data.lines[place->series],
         reworded<SeriesPlace>(message, in_line));
}

Engine engine_for_file(const Engine& engine, const Dataset& data) {
  if (data.lines.empty()) return engine;
  RunOptions run = engine.run_options();
  run.on_warning = [&](const Warning& warning) {
    const auto line = [&](const SeriesPlace& at) {
      return fmt::format("at {}:{}", data.source, data.lines.at(at.series));
    };
    warn(engine.run_options(), warning.kind, reworded<SeriesPlace>(warning.diagnostic, line));
  };
  return engine.with(std::move(run));
}

}  // namespace shapejit::datasets
