#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cache/disk_cache.hpp"
#include "cache/folder.hpp"
#include "shapejit/error.hpp"

// An entry's file, which is named by the XXH3-128 of its key text:
//
//   8 bytes    "SJKERN01"
//   4 fields   the key text, the signature, the CPU and the payload, each as a 32-bit
//              little-endian size and that many bytes
//   16 bytes   the XXH3-128 of all of the above

namespace shapejit::cache {

/// The file's content is at fault, as opposed to the attempt to read it.
class DamagedEntry : public Error {
 public:
  using Error::Error;
};

struct Entry {
  Key key;
  std::string payload;
  std::uint64_t file_size = 0;
  Clock::time_point modified;
};

std::string key_name(const Key& key);

/// Throws Error for a payload that is too large to be read back.
std::string encode_entry(const Key& key, std::string_view payload);

/// Nothing if there is no such entry. Throws DamagedEntry, whose message is the bare cause, or
/// Error.
std::optional<Entry> read_entry(const Folder& folder, std::string_view name);

}  // namespace shapejit::cache
