#pragma once

#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shapejit::cache {

using Clock = std::chrono::system_clock;

/// The files of our own naming in a cache folder.
struct Listing {
  std::vector<std::string> keys;                   ///< "<key>.kernel", in ascending order.
  std::vector<std::filesystem::path> temporaries;  ///< ".<key>.kernel.<32 hex digits>.tmp"
  std::vector<std::filesystem::path> indexes;      ///< "index-<host>.sqlite", and their journals.
};

/// A cache folder that is safe to load code from, or that does not exist yet.
class Folder {
 public:
  /// Throws Error for a path that is empty or not a folder, or that another user controls.
  explicit Folder(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  bool exists() const { return exists_; }
  bool writable() const { return writable_; }
  bool on_network() const;

  /// Makes the folder if it is missing now, and checks it again.
  void create();

  std::filesystem::path entry_path(std::string_view key) const;
  /// On a network file system each host has its own, as locks are trusted only within one.
  std::filesystem::path index_path() const;
  Listing list() const;

 private:
  void inspect();

  std::filesystem::path path_;
  bool exists_ = false;
  bool writable_ = false;
};

/// Why someone other than this user or root can change the file, if they can.
std::optional<std::string> foreign_control(const std::filesystem::path& path,
                                           const struct stat& status);

/// The file's own status (a link is not followed), or nothing if it is gone. Throws Error.
std::optional<struct stat> status_of(const std::filesystem::path& file);

Clock::time_point modification_time(const struct stat& status);

/// False if the file was gone already. Throws Error.
bool remove_file(const std::filesystem::path& file);

/// Throws an Error that reads "cannot ACTION FILE: " and the text of errno.
[[noreturn]] void fail_to(std::string_view action, const std::filesystem::path& file);

}  // namespace shapejit::cache
