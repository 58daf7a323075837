#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace shapejit {

/// The tightest limits of this process's cgroup and its ancestors, in version 1 or 2.
struct CgroupLimits {
  std::optional<double> cpus;
  std::optional<std::uint64_t> memory;
};

/// `root` is the folder that holds proc/ and sys/.
CgroupLimits read_cgroup_limits(const std::filesystem::path& root = "/");

/// The bytes that this process holds and the system cannot take back, as it can mapped files.
std::uint64_t resident_memory();

/// What this process can still allocate: available_memory(), less its own share of a limit.
std::uint64_t unused_memory();

}  // namespace shapejit
