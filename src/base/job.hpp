#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

// The other processes of this one's job.
namespace shapejit {

/// The copies of a command that srun has started.
struct Ranks {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
  std::uint64_t on_node = 1;
};

Ranks slurm_ranks();

/// The folders in /proc of the other processes of this Slurm step, or outside Slurm, of this
/// cgroup.
std::vector<std::filesystem::path> fellow_processes();

bool is_at_work_in_shapejit(const std::filesystem::path& process);

}  // namespace shapejit
