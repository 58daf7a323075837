#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "jit/linker.hpp"
#include "kernels/signature.hpp"
#include "kernels/target.hpp"
#include "shapejit/engine.hpp"

namespace shapejit::cache {
class DiskCache;
}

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

  /// One kernel for each signature, or none at all if this system forbids executable memory. It
  /// takes no lock once they are loaded.
  std::vector<const kernels::Kernel*> load(std::span<const kernels::Signature> signatures,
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
  std::unique_ptr<cache::DiskCache> disk_;
  bool disk_in_use_ = false;
  std::uint64_t unlinkable_entries_ = 0;
  std::unique_ptr<Linker> linker_;
  std::atomic<bool> code_forbidden_ = false;
  std::deque<kernels::Kernel> kernels_;
  std::array<std::atomic<const kernels::Kernel*>, kernels::signature_count> loaded_{};  ///< By id.
  EngineStatistics statistics_;
  std::vector<Warning> warnings_;
};

}  // namespace shapejit::jit
