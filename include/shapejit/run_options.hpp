#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "shapejit/error.hpp"

namespace shapejit {

struct Progress {
  std::string_view stage;  ///< Such as "sampling" or "transform".
  double fraction = 0;     ///< Of this stage, from 0 to 1.
};

struct Warning {
  enum class Kind {
    cache,   ///< The kernel cache failed, or a setting of it was not understood. Results are right.
    data,    ///< Something was done to the data, such as extending short series.
    system,  ///< The system keeps shapejit from running at full speed.
  };
  Kind kind = Kind::data;
  std::string message;
  Diagnostic diagnostic = {};  ///< The message in parts.
};

/// What a call may use, and how it reports. None of it changes a feature.
struct RunOptions {
  /// 0 means the CPUs that the process was given: see available_threads().
  unsigned threads = 0;
  /// In bytes. 0 means the memory that the process was given: see available_memory().
  std::uint64_t memory_limit = 0;
  /// For features that do not fit in memory. Empty means TMPDIR, or else /tmp.
  std::filesystem::path scratch_directory;
  /// Called several times a second, always on the thread that made the call. An exception from it
  /// cancels the work and reaches the caller.
  std::function<void(const Progress&)> on_progress;
  /// Called on the thread that made the call. Unset means that warnings go to standard error.
  std::function<void(const Warning&)> on_warning;
};

/// The least of the affinity mask, the cgroup's quota, SLURM_CPUS_PER_TASK, NSLOTS and
/// OMP_NUM_THREADS, and of what `ulimit -v` has room for.
unsigned available_threads();

/// In bytes: the least of the cgroup's limit, Slurm's limit, `ulimit -v` and the free memory.
std::uint64_t available_memory();

}  // namespace shapejit
