#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cache/folder.hpp"
#include "cache/index.hpp"
#include "shapejit/cache.hpp"

namespace shapejit::cache {

/// No live writer keeps a temporary file for so long.
constexpr std::chrono::hours temporary_lifetime(1);

/// The entries of a folder at one moment: the folder says which exist, and the index spares reading
/// them. A failure of the index is noted and done without; one of the folder throws Error.
class Inventory {
 public:
  /// `used` are entries that the caller has just read or written.
  Inventory(const Folder& folder, Patience& patience, std::span<const Record> used = {});

  /// Reads up to `limit` of the entries that the index lacks.
  void adopt(std::size_t limit);
  /// Checks each record against its file, whose date tells of use by other hosts too.
  void refresh();
  /// The most recently used first.
  std::vector<Record> by_last_use() const;

  CacheRemoval evict(std::uint64_t max_bytes, std::optional<std::chrono::seconds> max_age = {});
  CacheRemoval remove_all();
  /// Removes old temporary files, and the indexes of hosts that are long gone.
  void remove_leftovers() const;

  /// Brings the index in line, and rebuilds it if it is damaged.
  void save();
  /// The first failure of the index.
  const std::optional<IndexError>& index_error() const { return index_error_; }

 private:
  using Records = std::map<std::string, Record>;

  void remove(const Record& record, CacheRemoval& removal);
  void write_changes() const;

  const Folder* folder_;
  Index index_;
  std::optional<IndexError> index_error_;
  Records indexed_;
  Records entries_;
  Listing listing_;
};

}  // namespace shapejit::cache
