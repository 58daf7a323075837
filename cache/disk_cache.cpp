#include "cache/disk_cache.hpp"

#include <fcntl.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "cache/entry.hpp"
#include "cache/inventory.hpp"
#include "cache/settings.hpp"
#include "shapejit/atomic_file.hpp"

namespace shapejit::cache {
namespace {

constexpr std::chrono::hours refresh_interval(1);

/// A job reads no more entries than this for the index's sake. Later ones do the rest.
constexpr std::size_t adoptions_per_run = 128;

/// What a process will wait for locks on indexes, over its whole life.
Patience process_patience = std::chrono::milliseconds(200);

std::atomic_flag warned_of_fault;
std::atomic_flag warned_of_switch;
std::atomic_flag warned_of_size;

bool is_due_for_refresh(Clock::time_point last_used) {
  return std::chrono::abs(Clock::now() - last_used) > refresh_interval;
}

/// The gets and puts between two calls of finish().
struct Run {
  std::optional<Folder> folder;  ///< Unset if it cannot be used.
  std::uint64_t max_bytes = 0;
  std::vector<Record> used;
  std::set<std::string> to_replace;  ///< Entries that exist: a put means that they are no good.
  bool changed_folder = false;
};

void publish(const Folder& folder, const std::string& name, std::string_view bytes, bool replace) {
  if (folder.exists() && !folder.writable()) {
    fail("{} is read-only and lacks a kernel that this job needs", folder.path().string());
  }
  const std::filesystem::path path = folder.entry_path(name);
  AtomicFile file(path, 0644);
  file.write(bytes);
  if (!replace) return file.commit_unless_present();
  // A rename replaces anything but a folder.
  if (const auto status = status_of(path); status && S_ISDIR(status->st_mode)) remove_file(path);
  file.commit();
}

}  // namespace

struct DiskCache::State {
  std::filesystem::path directory;
  std::optional<Run> run;
  std::uint64_t faults = 0;
  std::vector<std::string> warnings;

  void warn_once(std::atomic_flag& warned, const std::optional<std::string>& message) {
    if (message && !warned.test_and_set()) warnings.push_back(*message);
  }

  void note_fault(std::string_view cause) {
    ++faults;
    warn_once(warned_of_fault, fmt::format("kernel cache: {}. Results are not affected.", cause));
  }

  /// Waiting on a lock is the ordinary lot of many jobs that start at once, so it is no fault.
  void note_index_error(const IndexError& error) {
    if (error.kind() == IndexError::Kind::busy) return;
    const bool damaged = error.kind() == IndexError::Kind::damaged;
    note_fault(fmt::format("the index {} {}: {}", run->folder->index_path().string(),
                           damaged ? "is damaged, and is being rebuilt" : "cannot be used",
                           error.what()));
  }

  /// Runs `step` unless the cache is off or its folder unusable. Its failure is a fault.
  template <class Step>
  void attempt(const Step& step) {
    try {
      const Settings settings = read_settings();
      warn_once(warned_of_switch, settings.switch_warning);
      if (!settings.enabled) return;
      warn_once(warned_of_size, settings.size_warning);
      if (!run) {
        run = Run{.max_bytes = settings.max_bytes};
        run->folder.emplace(resolve_directory(directory));
      }
      if (run->folder) step(*run->folder);
    } catch (const std::exception& error) {
      note_fault(error.what());
    }
  }

  std::optional<std::string> load(const Folder& folder, const Key& key) {
    if (!folder.exists()) return std::nullopt;
    const std::string name = key_name(key);
    std::optional<Entry> entry;
    run->to_replace.insert(name);
    try {
      entry = read_entry(folder, name);
      if (entry && entry->key.text != key.text) throw DamagedEntry("it belongs to another key");
    } catch (const DamagedEntry& damage) {
      fail("{} is damaged ({}), so the kernel is compiled again", folder.entry_path(name).string(),
           damage.what());
    }
    if (!entry) {
      run->to_replace.erase(name);
      return std::nullopt;
    }

    run->used.push_back({name, key.signature, key.cpu, entry->file_size, Clock::now()});
    // The file's date is the last use that hosts with other indexes can see.
    if (folder.writable() && is_due_for_refresh(entry->modified) &&
        ::utimensat(AT_FDCWD, folder.entry_path(name).c_str(), nullptr, AT_SYMLINK_NOFOLLOW) == 0) {
      run->changed_folder = true;
    }
    return std::move(entry->payload);
  }

  void store(Folder& folder, const Key& key, std::string_view payload) {
    const std::string name = key_name(key);
    const std::string bytes = encode_entry(key, payload);
    const bool replace = run->to_replace.contains(name);
    if (!folder.exists()) folder.create();
    // Even a write that fails calls for housekeeping, which may make room for the next.
    run->changed_folder = true;
    try {
      publish(folder, name, bytes, replace);
    } catch (const WriteError& error) {
      if (error.number() != ENOENT) throw;
      folder.create();  // The cache was cleared, or its folder removed, during the write.
      publish(folder, name, bytes, replace);
    }
    run->used.push_back({name, key.signature, key.cpu, bytes.size(), Clock::now()});
  }

  /// Looks up this run's hits, with no write lock.
  bool index_needs_writing(const Folder& folder) {
    try {
      const std::vector<Record> rows = Index(folder, process_patience).find(run->used);
      return rows.size() != run->used.size() ||
             std::ranges::any_of(rows, is_due_for_refresh, &Record::last_used);
    } catch (const IndexError& error) {
      note_index_error(error);
      if (error.kind() != IndexError::Kind::damaged) return false;
    }
    try {
      Index(folder, process_patience).reset();
      return true;
    } catch (const IndexError&) {
      return false;  // The next run tries again.
    }
  }

  void keep_house(const Folder& folder) {
    if (!folder.writable()) return;
    if (!run->changed_folder && (run->used.empty() || !index_needs_writing(folder))) return;
    Inventory inventory(folder, process_patience, run->used);
    inventory.evict(run->max_bytes);
    inventory.adopt(adoptions_per_run);
    inventory.save();
    if (inventory.index_error()) note_index_error(*inventory.index_error());
    inventory.remove_leftovers();
  }
};

DiskCache::DiskCache(std::filesystem::path directory) : state_(std::make_unique<State>()) {
  // A relative path keeps its meaning if the process changes its working directory.
  state_->directory = directory.empty() ? std::move(directory) : resolve_directory(directory);
}

DiskCache::~DiskCache() = default;

std::optional<std::string> DiskCache::get(const Key& key) {
  std::optional<std::string> payload;
  state_->attempt([&](const Folder& folder) { payload = state_->load(folder, key); });
  return payload;
}

void DiskCache::put(const Key& key, std::string_view bytes) {
  state_->attempt([&](Folder& folder) { state_->store(folder, key, bytes); });
}

void DiskCache::finish() {
  if (!state_->run) return;
  state_->attempt([&](const Folder& folder) { state_->keep_house(folder); });
  state_->run.reset();
}

std::uint64_t DiskCache::faults() const {
  return state_->faults;
}

std::vector<std::string> DiskCache::take_warnings() {
  return std::exchange(state_->warnings, {});
}

}  // namespace shapejit::cache
