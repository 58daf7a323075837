#include "c_export/stream.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "c_export/scoring.hpp"
#include "c_export/stream_text.hpp"
#include "model/typicality.hpp"
#include "scan/settings.hpp"

namespace shapejit::c_export {
namespace {

/// Rows are counted in 32 bits.
constexpr std::size_t most_rows = 1 << 30;
/// Bounds the frames from model_push down, but for the arrays of the blocks' code.
constexpr std::size_t stack_bytes = 560;

}  // namespace

bool has_seconds(const Schema& schema) {
  const auto remembers = [&](const char* option) {
    const auto found = schema.reading.find(option);
    return found != schema.reading.end() && found->second != "none";
  };
  return schema.time_step > 0 && (remembers("time_unit") || !remembers("time_column"));
}

StreamShape::StreamShape(const AnyModel& model, const ExportOptions& options) {
  ReadOptions given;
  given.window = options.window;
  given.step = options.step;
  const ReadOptions read = scan::reading_for(model, given);
  window = read.window;
  step = read.step;
  const auto [least, most] =
      series::lengths_near(model.internals().takes_any_length ? Schema() : model.schema());
  if (window < least || window > most)
    reject("{} is {}, but the model takes from {} to {} points", option_named("window"), window,
           least, most);
  if (step > most_rows) reject("{} must be at most {}", option_named("step"), most_rows);
  const scan::Smoother::Duration duration = scan::duration_of(options.min_duration, read);
  if (duration.is_time && !has_seconds(model.schema()))
    reject("the model does not know its rate, so {} must be a number of rows",
           option_named("min_duration"));
  const double rows = duration.least / (duration.is_time ? model.schema().time_step : 1);
  if (rows > most_rows)
    reject("{} must be at most {} rows", option_named("min_duration"), most_rows);
  // A time of whole steps is not a little more for having been divided.
  least_windows = std::max(std::ceil(rows / static_cast<double>(step) * (1 - 1e-12)), 1.0);
}

Stream::Stream(const AnyModel& model, const StreamShape& shape, const detail::CCode& features,
               double limit) {
  const model::Parts& parts = model.internals();
  const bool rejects = !std::isinf(limit);
  std::set<std::size_t> loaded = features.channels;
  for (const series::ChannelRanges& own : parts.ranges) loaded.insert(own.channel);
  for (std::size_t i = 0; rejects && i < parts.typicality->bounds.size(); ++i)
    loaded.insert(parts.typicality->bounds[i].channel);
  const std::vector<std::size_t> held(loaded.begin(), loaded.end());
  std::vector<std::size_t> slots(model.channels());
  for (std::size_t slot = 0; slot < held.size(); ++slot) slots[held[slot]] = slot;

  const std::size_t bytes = rejects ? parts.typicality->columns.size() : 1;
  declarations = fmt::format(
      "\n/* A window has so many rows, and begins so many after the one before. Another class "
      "takes "
      "over\n * once it has led for so many windows. */\n"
      "#define $_WINDOW {}\n#define $_STEP {}\n#define $_MIN_WINDOWS {}\n\n"
      "#define $_STATE_CHANNELS {}\n#define $_STATE_WORK {}\n#define $_STATE_TALLIES {}\n"
      "#define $_STATE_BYTES {}\n{}",
      shape.window, shape.step, shape.least_windows, held.size(), features.stream_work,
      features.stream_tallies, bytes, stream_declarations);
  const std::size_t words = 16 + 3 * parts.class_names.size() + features.stream_work +
                            held.size() * (5 + divide_up(1 + shape.window, 2)) +
                            divide_up(2 * features.stream_tallies + bytes, 4);
  ram = 4 * words + stack_bytes + features.stack;

  source.code("\n");
  source.define("LEAD", (shape.window - std::min(shape.step, shape.window)) / 2);
  source.counts("held_channels", held);
  source.counts("slots", slots);
  source.code(stream_job, 400);
  add_scoring(parts, features.floats, limit, source);
  if (std::vector<double> costs = parts.costs.values; !costs.empty()) {
    // Only their ratios count, and no vote may vanish.
    const double greatest = std::ranges::max(costs);
    for (double& cost : costs) cost = std::max(cost / greatest, 1e-30);
    source.numbers("costs`", costs);
  }
  source.code(window_code, 1300);
  source.code(event_code, 1300);
}

}  // namespace shapejit::c_export
