#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "shapejit/run_options.hpp"

namespace shapejit {

namespace jit {
class KernelStore;
}

/// The version of the library, such as "0.2.0".
std::string_view version();

struct EngineOptions {
  /// An LLVM CPU name such as "x86-64-v2". Empty means SHAPEJIT_CPU, or else this machine's CPU.
  std::string cpu;
  /// Empty means SHAPEJIT_CACHE_DIR, or else shapejit's folder in the user's cache folder.
  std::filesystem::path cache_directory;
  /// False keeps this engine off the disk cache. True does not override SHAPEJIT_DISABLE_CACHE.
  bool use_cache = true;
};

struct EngineStatistics {
  std::uint64_t kernels_compiled = 0;
  std::uint64_t kernels_loaded = 0;  ///< From the disk cache.
  std::uint64_t cache_faults = 0;
  double compile_seconds = 0;
};

struct TargetInfo {
  std::string host_cpu;               ///< LLVM's name for this machine's CPU.
  std::string level;                  ///< What kernels are compiled for, such as "x86-64-v3".
  std::vector<std::string> features;  ///< The instruction sets of that level.
  unsigned vector_bits = 0;
  std::string llvm_version;
};

/// Owns the compiled kernels and says how calls run. Copies are cheap and share the kernels. Any
/// number of threads may use one engine at once, and so may a forked child.
class Engine {
 public:
  /// Throws InputError for a CPU that is unknown or whose code this machine cannot run.
  explicit Engine(const EngineOptions& options = {}, RunOptions run = {});

  /// An engine that shares this one's kernels and statistics, but runs under other options.
  Engine with(RunOptions run) const;

  /// The options given, with `threads` resolved.
  const RunOptions& run_options() const { return run_; }
  EngineStatistics statistics() const;
  TargetInfo target() const;

 private:
  friend class jit::KernelStore;
  std::shared_ptr<jit::KernelStore> kernels_;
  RunOptions run_;
};

}  // namespace shapejit
