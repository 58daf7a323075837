#pragma once

#include <cstdint>

// The other processes of this one's job.
namespace shapejit {

/// The copies of a command that srun has started.
struct Ranks {
  std::uint64_t index = 0;
  std::uint64_t count = 1;
  std::uint64_t on_node = 1;
};

Ranks slurm_ranks();

struct JobUse {
  std::uint64_t workers =
      1;  ///< The ranks on this node, or else the processes at work in shapejit.
  std::uint64_t others_bytes = 0;
};

/// The job is the processes with this one's SLURM_JOB_ID, or without that, of its cgroup if
/// that has a limit.
JobUse read_job_use(bool has_cgroup);

}  // namespace shapejit
