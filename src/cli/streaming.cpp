#include "cli/streaming.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "base/text.hpp"
#include "datasets/places.hpp"
#include "scan/remembered.hpp"

namespace shapejit::cli {
void for_each_block(const Engine& engine, const model_file::StoredModel& saved,
                    const std::string& path, ReadOptions options, std::size_t results_per_series,
                    const BlockWork& work) {
  const std::size_t min_length = saved.pipeline.first().min_length();
  options.to_predict = scan::hints_of(saved);
  options.memory_limit = engine.run_options().memory_limit;
  DatasetReader reader(path, options);

  // A block's values and its results each take at most a thirty-second of the memory.
  const RunOptions& outer = engine.run_options();
  const std::uint64_t memory = outer.memory_limit != 0 ? outer.memory_limit : available_memory();
  const std::size_t max_values = std::min<std::uint64_t>(memory / 32 / sizeof(double), 1 << 22);
  const std::size_t max_series =
      std::clamp<std::size_t>(max_values / std::max<std::size_t>(results_per_series, 1), 1, 1024);

  std::size_t count = 0;
  std::size_t short_count = 0;
  std::string first_short;
  double fraction_before = 0;
  RunOptions run = outer;
  run.on_progress = [&](const Progress& block) {
    if (const auto after = reader.fraction_read()) {
      report_progress(outer, "working", std::lerp(fraction_before, *after, block.fraction));
    } else {
      report_progress(outer, fmt::format("{} series", count), -1);
    }
  };
  // Short series are counted below, over all blocks.
  run.on_warning = [&outer](const Warning& warning) {
    const auto option = warning.diagnostic.option();
    if (!option || option->name != "min_length") warn(outer, warning.kind, warning.diagnostic);
  };
  const Engine block_engine = engine.with(run);

  for (Dataset block; (block = reader.read(max_series, max_values)).size() > 0;) {
    datasets::require_channels(block, saved.pipeline.first().channels(), "the model");
    for (std::size_t i = 0; i < block.size(); ++i) {
      if (block.lengths[i] < min_length && short_count++ == 0) {
        first_short = datasets::place_in(block, i);
      }
    }
    datasets::with_places_of(block, block_engine, work);
    count += block.size();
    fraction_before = reader.fraction_read().value_or(0);
  }
  if (short_count > 0) {
    warn(outer, Warning::Kind::data,
         compose("{} of {} series are shorter than {} points and were extended by their last "
                 "value; the first is at {}",
                 short_count, count, min_length, first_short));
  }
}

}  // namespace shapejit::cli
