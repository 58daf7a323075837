#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cache/disk_cache.hpp"
#include "jit/linker.hpp"
#include "kernels/signature.hpp"
#include "kernels/target.hpp"
#include "shapejit/engine.hpp"

namespace shapejit::jit {

/// An engine's kernels: from memory, else from disk, else compiled. Safe across threads and forks.
class KernelStore {
 public:
  KernelStore(kernels::Target target, const EngineOptions& options);
  KernelStore(const KernelStore&) = delete;
  KernelStore& operator=(const KernelStore&) = delete;
  ~KernelStore();

  static KernelStore& of(const Engine& engine) { return *engine.kernels_; }
  /// An engine for a target that has no name, such as one with wider vectors than the CPU's.
  static Engine engine_for(kernels::Target target, const EngineOptions& options, RunOptions run);

  const kernels::Target& target() const { return target_; }
  EngineStatistics statistics() const;

  /// One kernel for each signature, or none at all if this system forbids executable memory.
  std::vector<kernels::Kernel> load(std::span<const kernels::Signature> signatures,
                                    const RunOptions& run);

  /// Sees to it that the disk cache has the kernel, for any target of this architecture. Only the
  /// store's own target can be loaded as well.
  void fill_cache(const kernels::Signature& signature, const kernels::Target& target,
                  bool also_load, const RunOptions& run);

 private:
  /// Runs `work` under the lock, then gives the warnings that it raised.
  void locked(const RunOptions& run, const std::function<void()>& work);
  bool can_link();
  /// Cached and fresh object code take the same way to the linker.
  void obtain(const kernels::Signature& signature, const kernels::Target& target, bool link);

  const kernels::Target target_;
  std::optional<cache::DiskCache> disk_;
  bool disk_in_use_ = false;
  std::uint64_t unlinkable_entries_ = 0;
  std::unique_ptr<Linker> linker_;
  bool code_forbidden_ = false;
  std::map<kernels::Signature, kernels::Kernel> loaded_;
  EngineStatistics statistics_;
  std::vector<Warning> warnings_;
};

}  // namespace shapejit::jit
