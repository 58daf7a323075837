// The calls of shapejit/cache.hpp that inspect and maintain a cache folder.

#include <fcntl.h>
#include <unistd.h>

#include <limits>

#include "base/fail.hpp"
#include "cache/entry.hpp"
#include "cache/inventory.hpp"
#include "cache/settings.hpp"
#include "shapejit/cache.hpp"

namespace shapejit {
namespace cache {
namespace {

/// What one call waits for locks on the index before it does without.
constexpr Patience patience_of_a_call = std::chrono::milliseconds(500);

Folder folder_to_read(const std::filesystem::path& directory) {
  if (!cache_enabled()) {
    reject("the kernel cache is switched off{}, so its folder is not touched",
           std::getenv("SHAPEJIT_DISABLE_CACHE") != nullptr ? " by SHAPEJIT_DISABLE_CACHE" : "");
  }
  return Folder(resolve_directory(directory));
}

Folder folder_to_change(const std::filesystem::path& directory) {
  Folder folder = folder_to_read(directory);
  if (folder.exists() && !folder.writable()) fail("{} is read-only", folder.path().string());
  return folder;
}

/// Runs `action` on the folder's true contents, then brings the index in line with what is left.
template <class Action>
auto reconciled(const Folder& folder, const Action& action) {
  Patience patience = patience_of_a_call;
  Inventory inventory(folder, patience);
  inventory.refresh();
  inventory.adopt(std::numeric_limits<std::size_t>::max());
  auto result = action(inventory);
  inventory.save();
  return result;
}

void describe_folder(CacheInfo& info) {
  const Folder folder(info.directory);
  if (!folder.exists()) {
    std::filesystem::path parent = folder.path();
    while (parent.has_relative_path() && !status_of(parent)) parent = parent.parent_path();
    if (::faccessat(AT_FDCWD, parent.c_str(), W_OK, AT_EACCESS) != 0) {
      fail_to("create", folder.path());
    }
    return;
  }
  info.read_only = !folder.writable();
  info.network = folder.on_network();
  for (const std::string& key : folder.list().keys) {
    if (const auto status = status_of(folder.entry_path(key))) {
      ++info.entries;
      info.bytes += static_cast<std::uint64_t>(status->st_size);
    }
  }
}

/// Runs `cure`. If it fails, the reason is added to the damage's cause.
template <class Cure>
void try_repair(CacheDamage& damage, const Cure& cure) {
  try {
    cure();
    damage.repaired = true;
  } catch (const Error& error) {
    damage.cause += fmt::format("; not repaired: {}", error.what());
  }
}

void verify_entries(const Folder& folder, bool repair, CacheVerification& report) {
  for (const std::string& key : folder.list().keys) {
    const std::filesystem::path file = folder.entry_path(key);
    try {
      if (read_entry(folder, key)) ++report.sound_entries;
    } catch (const DamagedEntry& error) {
      report.damage.push_back({file, error.what()});
      if (repair) try_repair(report.damage.back(), [&] { remove_file(file); });
    } catch (const Error& error) {
      // A failure to read says nothing about the content, so the file stays.
      report.damage.push_back({file, error.what()});
    }
  }
}

void verify_index(const Folder& folder, bool repair, CacheVerification& report) {
  Patience patience = patience_of_a_call;
  const Index index(folder, patience);
  try {
    index.check();
  } catch (const IndexError& error) {
    if (error.kind() == IndexError::Kind::busy || error.kind() == IndexError::Kind::unusable)
      return;
    report.damage.push_back({index.path(), error.what()});
    if (repair) try_repair(report.damage.back(), [&] { index.reset(); });
  }
}

CacheVerification verify_folder(const Folder& folder, bool repair) {
  CacheVerification report;
  verify_entries(folder, repair, report);
  verify_index(folder, repair, report);
  return report;
}

}  // namespace
}  // namespace cache

CacheInfo cache_info(const std::filesystem::path& directory) {
  const cache::Settings settings = cache::read_settings();
  CacheInfo info{.enabled = settings.enabled,
                 .directory = cache::resolve_directory(directory),
                 .max_bytes = settings.max_bytes};
  for (const auto& warning : {settings.switch_warning, settings.size_warning}) {
    if (warning) info.warnings.push_back(*warning);
  }
  try {
    if (info.enabled) cache::describe_folder(info);
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

std::vector<CacheEntry> list_cache(const std::filesystem::path& directory) {
  return cache::reconciled(cache::folder_to_read(directory), [](const cache::Inventory& inventory) {
    std::vector<CacheEntry> entries;
    for (const cache::Record& record : inventory.by_last_use()) {
      entries.push_back({record.key, record.signature, record.cpu, record.bytes,
                         std::chrono::floor<std::chrono::seconds>(record.last_used)});
    }
    return entries;
  });
}

CacheVerification verify_cache(const std::filesystem::path& directory) {
  return cache::verify_folder(cache::folder_to_read(directory), false);
}

CacheVerification repair_cache(const std::filesystem::path& directory) {
  const cache::Folder folder = cache::folder_to_change(directory);
  CacheVerification report = cache::verify_folder(folder, true);
  return cache::reconciled(folder, [&](const cache::Inventory&) { return std::move(report); });
}

CacheRemoval prune_cache(const std::filesystem::path& directory, const CacheLimits& limits) {
  if (limits.max_age && limits.max_age->count() < 0) reject("max_age must not be negative");
  const std::uint64_t max_bytes = limits.max_bytes.value_or(cache::read_settings().max_bytes);
  return cache::reconciled(cache::folder_to_change(directory), [&](cache::Inventory& inventory) {
    inventory.remove_leftovers();
    return inventory.evict(max_bytes, limits.max_age);
  });
}

CacheRemoval clear_cache(const std::filesystem::path& directory) {
  return cache::reconciled(cache::folder_to_change(directory), [](cache::Inventory& inventory) {
    inventory.remove_leftovers();
    return inventory.remove_all();
  });
}

}  // namespace shapejit
