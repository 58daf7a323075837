#pragma once

#include <ctime>
#include <filesystem>

// The hidden names of files that are being written. Their writers hold an flock on them.
namespace shapejit {

inline std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// ".NAME.<32 hex digits>.tmp". Every version of the kernel cache knows names of this form.
std::filesystem::path temporary_beside(const std::filesystem::path& path);

/// Removes those of dead writers, after `path` was written at `now` by its file system's clock.
void remove_orphans_beside(const std::filesystem::path& path, std::time_t now);

}  // namespace shapejit
