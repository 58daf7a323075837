#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shapejit::cache {

struct Key {
  std::string text;       ///< Everything that the bytes depend on.
  std::string signature;  ///< For listings.
  std::string cpu;        ///< For listings.
};

/// Key → bytes, on disk. No call throws or fails: a fault is counted, and makes a miss. Making one
/// touches no file, and neither does any call while the cache is switched off. The caller makes one
/// call at a time in the whole process, and keeps forks out during a call.
class DiskCache {
 public:
  /// An empty `directory` means the one that the environment names.
  explicit DiskCache(std::filesystem::path directory);
  ~DiskCache();

  std::optional<std::string> get(const Key& key);
  void put(const Key& key, std::string_view bytes);
  /// Ends a run of gets and puts: updates the index, evicts, and closes every file.
  void finish();

  std::uint64_t faults() const;
  /// Messages that the user has not seen yet. Faults give one in the life of a process.
  std::vector<std::string> take_warnings();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace shapejit::cache
