#pragma once

#include <filesystem>
#include <optional>

#include "shapejit/experiment.hpp"

namespace shapejit::experiment {

/// This task's share of its Slurm or Grid Engine array and of srun's ranks, if it has one. The
/// tasks of an array that is no plain range agree on their shares through small files under
/// `claims`.
std::optional<Shard> scheduler_shard(const RunOptions& run, const std::filesystem::path& claims);

}  // namespace shapejit::experiment
