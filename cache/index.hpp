#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "cache/database.hpp"
#include "cache/folder.hpp"

namespace shapejit::cache {

/// What is known about an entry without reading it.
struct Record {
  std::string key;
  std::string signature;  ///< Empty if the entry has not been read.
  std::string cpu;
  std::uint64_t bytes = 0;
  Clock::time_point last_used;

  bool operator==(const Record&) const = default;
};

/// This host's SQLite index of a folder. It is a hint: the entries are the truth. Each call is one
/// transaction on a connection of its own, and throws IndexError. A missing index is an empty one.
class Index {
 public:
  Index(const Folder& folder, Patience& patience);

  const std::filesystem::path& path() const { return path_; }

  // These take no write lock.
  std::vector<Record> all() const;
  /// The records that exist for the keys of `wanted`.
  std::vector<Record> find(std::span<const Record> wanted) const;
  /// Reads every page and row, and throws if one is damaged.
  void check() const;

  void update(std::span<const Record> changed, std::span<const std::string> removed) const;
  /// Leaves an empty index, whatever state it was in.
  void reset() const;

 private:
  void read(const std::function<void(Database&)>& queries) const;
  bool present() const;

  std::filesystem::path path_;
  bool writable_;
  Patience* patience_;
};

}  // namespace shapejit::cache
