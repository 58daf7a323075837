#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

#include "shapejit/run_options.hpp"

namespace shapejit {

/// `worker` is below `run.threads`, and no two tasks run on one worker at once.
using ParallelTask = std::function<void(std::size_t index, unsigned worker)>;

/// Runs `task` for each index below `count` on up to `run.threads` threads, which take the indices
/// in order. Progress is reported, and so cancellation noticed, between tasks: keep each well under
/// a second. The first exception stops the loop and is rethrown.
void parallel_for(const RunOptions& run, std::string_view stage, std::size_t count,
                  const ParallelTask& task);

}  // namespace shapejit
