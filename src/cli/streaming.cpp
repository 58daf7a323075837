#include "cli/streaming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/csv.hpp"
#include "cli/fail.hpp"

namespace shapejit::cli {
namespace {

void work_up_to_an_error(const Engine& engine, SeriesBatch series, const BlockWork& work) {
  try {
    work(engine, series);
  } catch (const InputError& error) {
    const auto place = error.diagnostic().place();
    if (place && place->series > 0 && place->series < series.size())
      work_up_to_an_error(engine, series.first(place->series), work);
    throw;
  }
}

}  // namespace

ModelFlags::ModelFlags(CommandLine& line, const char* output_help, const char* model_help,
                       const char* data_help)
    : RunFlags(line) {
  line.group = "Options";
  line.positional("MODEL", model_help, model);
  line.positional("DATA", data_help, data);
  line.option("-o,--output", "FILE", output_help, store(output));
}

bool wants_json(bool csv, const JsonFlag& json, const std::string& output) {
  if (csv && json.is_given) reject("--csv and --json exclude each other");
  return json.is_given || (!csv && has_extension(output, ".json"));
}

std::string json_item(const Json& item, bool is_first) {
  return (is_first ? "\n  " : ",\n  ") + json_text(item, false);
}

void for_each_block(const ModelFlags& flags, const AnyModel& model, std::size_t results_per_series,
                    const BlockWork& work, const std::function<void(const Dataset&)>& on_block) {
  const Engine engine = flags.make_engine();
  DatasetReader reader(flags.data, model.reading(flags.read));

  // A block's values and its results each take at most a thirty-second of the memory.
  RunOptions run = engine.run_options();
  const std::uint64_t memory = run.memory_limit != 0 ? run.memory_limit : available_memory();
  const std::size_t max_values = std::min<std::uint64_t>(memory / 32 / sizeof(double), 1 << 22);
  const std::size_t max_series =
      std::clamp<std::size_t>(max_values / std::max<std::size_t>(results_per_series, 1), 1, 1024);

  std::size_t count = 0;
  double fraction_before = 0;
  run.on_progress = [&](const Progress& block) {
    if (const auto after = reader.fraction_read()) {
      show_progress({"working", std::lerp(fraction_before, *after, block.fraction)});
    } else {
      show_progress({fmt::format("{} series", count), -1});
    }
  };
  for (Dataset block; (block = reader.read(max_series, max_values)).size() > 0;) {
    if (on_block) on_block(block);
    block.use(engine.with(run), [&](const Engine& placed, SeriesBatch series) {
      work_up_to_an_error(placed, series, work);
    });
    count += block.size();
    fraction_before = reader.fraction_read().value_or(0);
  }
}

}  // namespace shapejit::cli
