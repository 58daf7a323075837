#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "shapejit/run_options.hpp"

namespace shapejit::experiment {

/// One of `count` shares of a list of jobs, which are dealt out in turn.
struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  bool has(std::uint64_t job) const { return job % count == index; }
};

/// Reads "I/N". N/N is 0/N, so that a scheduler may count its tasks from 0 or from 1.
Shard parse_shard(std::string_view text);

/// This task's share of its Slurm or Grid Engine array and of srun's ranks, if it has one. The
/// tasks of an array that is no plain range agree on their shares through small files under
/// `claims`.
std::optional<Shard> scheduler_shard(const RunOptions& run, const std::filesystem::path& claims);

}  // namespace shapejit::experiment
