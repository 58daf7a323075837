#include "jit/kernel_store.hpp"

#include <pthread.h>

#include <chrono>
#include <mutex>
#include <ranges>
#include <utility>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "cache/disk_cache.hpp"
#include "kernels/compile.hpp"
#include "shapejit/error.hpp"

namespace shapejit::jit {
namespace {

/// Guards every store, and with them all use of LLVM and SQLite. A fork waits for it, so that a
/// child inherits neither a held lock of theirs nor an open database.
std::mutex store_mutex;

// At load time, because a fork during a lazy registration would leave the child waiting for it.
[[maybe_unused]] const int store_fork_handlers = pthread_atfork(
    [] { store_mutex.lock(); }, [] { store_mutex.unlock(); }, [] { store_mutex.unlock(); });

}  // namespace

KernelStore::KernelStore(kernels::Target target, const EngineOptions& options)
    : target_(std::move(target)) {
  if (options.use_cache) disk_ = std::make_unique<cache::DiskCache>(options.cache_directory);
}

KernelStore::~KernelStore() {
  const std::scoped_lock lock(store_mutex);
  linker_.reset();
}

EngineStatistics KernelStore::statistics() const {
  const std::scoped_lock lock(store_mutex);
  return statistics_;
}

std::vector<const kernels::Kernel*> KernelStore::load(
    std::span<const kernels::Signature> signatures, const RunOptions& run) {
  std::vector<const kernels::Kernel*> found;
  while (found.size() < signatures.size() && !code_forbidden_) {
    if (const kernels::Kernel* kernel = loaded_.at(signatures[found.size()].id())) {
      found.push_back(kernel);
      continue;
    }
    // A few at a time: they share one visit to the disk, and the caller can cancel in between.
    const auto next = signatures.subspan(found.size()) | std::views::take(kernels::family_count);
    bool compiled = false;
    locked(run, [&] {
      const std::uint64_t before = statistics_.kernels_compiled;
      for (const kernels::Signature& signature : next) {
        if (can_link() && !loaded_.at(signature.id())) obtain(signature, target_, true);
      }
      compiled = statistics_.kernels_compiled != before;
    });
    const auto done = static_cast<double>(found.size() + next.size());
    if (compiled) report_progress(run, "compiling", done / static_cast<double>(signatures.size()));
  }
  return found;
}

void KernelStore::fill_cache(const kernels::Signature& signature, const kernels::Target& target,
                             bool also_load, const RunOptions& run) {
  locked(run, [&] {
    obtain(signature, target, also_load && can_link() && !loaded_.at(signature.id()));
  });
}

bool KernelStore::can_link() {
  if (linker_ || code_forbidden_) return !code_forbidden_;
  code_forbidden_ = !can_make_code();
  if (code_forbidden_) {
    warnings_.push_back({Warning::Kind::system,
                         "this system forbids executable memory, so scalar code runs in place of "
                         "the kernels: the results are the same, but it is far slower"});
  } else {
    linker_ = std::make_unique<Linker>();
  }
  return !code_forbidden_;
}

void KernelStore::locked(const RunOptions& run, const std::function<void()>& work) {
  std::vector<Warning> warnings;
  {
    const std::scoped_lock lock(store_mutex);
    const auto release_disk = [&] {
      if (!std::exchange(disk_in_use_, false)) return;
      disk_->finish();
      statistics_.cache_faults = disk_->faults() + unlinkable_entries_;
      for (std::string& message : disk_->take_warnings()) {
        warnings_.push_back({Warning::Kind::cache, std::move(message)});
      }
    };
    try {
      work();
    } catch (...) {
      release_disk();
      throw;
    }
    release_disk();
    warnings.swap(warnings_);
  }
  for (Warning& warning : warnings) warn(run, warning.kind, {{std::move(warning.message)}});
}

void KernelStore::obtain(const kernels::Signature& signature, const kernels::Target& target,
                         bool link) {
  // LLVM ends the process when an allocation fails.
  constexpr std::uint64_t llvm_bytes = 32 << 20;
  if (const std::uint64_t left = free_address_space().value_or(llvm_bytes); left < llvm_bytes)
    reject(
        "loading the kernels needs {} of address space, but the memory limit (ulimit -v) leaves {}",
        format_byte_size(llvm_bytes), format_byte_size(left));
  const auto use = [&](std::string_view object) {
    if (!link) return;
    loaded_.at(signature.id()) = &kernels_.emplace_back(
        linker_->link(object, signature.name(), kernels::entry_points_of(signature)));
  };
  const cache::Key key{kernels::identity_of(signature, target), signature.name(), target.level};
  disk_in_use_ = disk_ != nullptr;
  if (const auto cached = disk_ ? disk_->get(key) : std::nullopt) {
    try {
      use(*cached);
      ++statistics_.kernels_loaded;
      return;
    } catch (const Error&) {
      ++unlinkable_entries_;
    }
  }
  const auto start = std::chrono::steady_clock::now();
  const std::string object = kernels::compile(signature, target);
  statistics_.compile_seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  ++statistics_.kernels_compiled;
  if (disk_) disk_->put(key, object);
  use(object);
}

}  // namespace shapejit::jit
