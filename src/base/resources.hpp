#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace shapejit {

/// The tightest limits of this process's cgroup and its ancestors, in version 1 or 2.
struct CgroupLimits {
  std::optional<double> cpus;
  std::optional<std::uint64_t> memory;
  std::optional<std::uint64_t> threads;
  /// The least that any of them has left. Cached files count as free: the system takes them back.
  std::optional<std::uint64_t> unused_memory;
  /// Whether Slurm has set a limit on memory here, so that its variables can add nothing.
  bool memory_is_slurms = false;
};

/// `root` is the folder that holds proc/ and sys/.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

/// As many of the threads as `ulimit -v` has room for, each with a stack and a heap of its own.
unsigned threads_with_room(unsigned wanted);

/// Whether starting a thread may well fail, under `ulimit -u`, `ulimit -v` or the cgroup's
/// pids.max.
bool threads_are_limited();

/// What `ulimit -v` leaves, if it is set. That is how Grid Engine and others limit a job's memory.
std::optional<std::uint64_t> free_address_space();

/// The bytes that this process holds and the system cannot take back, as it can mapped files.
std::uint64_t resident_memory();

struct MemoryRoom {
  std::uint64_t most;   ///< What this process can still allocate, if no other does.
  std::uint64_t share;  ///< A guess at what it can, if the job's other workers want as much.
};

MemoryRoom memory_room();

inline std::uint64_t unused_memory() {
  return memory_room().most;
}

}  // namespace shapejit
