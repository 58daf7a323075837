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

/// What this process can still allocate: its share of its job's memory, less what it holds.
std::uint64_t unused_memory();

}  // namespace shapejit
