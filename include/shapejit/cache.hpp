#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace shapejit {

/// Switches the disk cache of kernels on or off for the process. SHAPEJIT_DISABLE_CACHE wins.
void set_cache_enabled(bool enabled);
bool cache_enabled();

// The calls below are safe from any thread, and while other processes use the cache. An empty
// `directory` means SHAPEJIT_CACHE_DIR, or else shapejit's folder in the user's cache folder. None
// of them creates the folder, and none touches it while the cache is switched off.

struct CacheInfo {
  bool enabled = true;
  std::filesystem::path directory;  ///< Empty if the environment names none.
  std::string problem;              ///< Why the folder cannot be used. Empty if it can.
  bool read_only = false;           ///< It serves kernels but takes no new ones.
  bool network = false;             ///< On a network file system, so each host has its own index.
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
  std::vector<std::string> warnings;  ///< About settings that were not understood.
};

/// Never throws for the state of the cache: it describes it.
CacheInfo cache_info(const std::filesystem::path& directory = {});

// These throw InputError while the cache is switched off, and Error if the folder cannot be used.

struct CacheEntry {
  std::string key;  ///< 32 hex digits.
  std::string signature;
  std::string cpu;
  std::uint64_t bytes = 0;
  std::chrono::sys_seconds last_used;  ///< Right to within an hour.
};

/// The entries, the most recently used first.
std::vector<CacheEntry> list_cache(const std::filesystem::path& directory = {});

struct CacheDamage {
  std::filesystem::path file;
  std::string cause;
  bool repaired = false;
};

struct CacheVerification {
  std::uint64_t sound_entries = 0;
  std::vector<CacheDamage> damage;
};

/// Checks every entry, and this host's index. Nothing is changed.
CacheVerification verify_cache(const std::filesystem::path& directory = {});
/// The same, but it removes the damaged entries and rebuilds a damaged index.
CacheVerification repair_cache(const std::filesystem::path& directory = {});

struct CacheLimits {
  /// Unset means SHAPEJIT_CACHE_MAX_SIZE, or else 256 MiB.
  std::optional<std::uint64_t> max_bytes;
  /// Entries that have not been used for longer are removed. Unset means any age.
  std::optional<std::chrono::seconds> max_age;
};

struct CacheRemoval {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
};

/// Removes the least recently used entries until the rest are within the limits, and the temporary
/// files of dead writers.
CacheRemoval prune_cache(const std::filesystem::path& directory = {},
                         const CacheLimits& limits = {});
/// Removes every entry. Files that shapejit did not name are left alone.
CacheRemoval clear_cache(const std::filesystem::path& directory = {});

}  // namespace shapejit
