#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace shapejit::cache {

/// What the environment and set_cache_enabled() say now. Reading them touches no cache path.
struct Settings {
  bool enabled = true;
  std::uint64_t max_bytes = std::uint64_t{256} << 20;
  /// For each variable whose value was not understood, a message that says so.
  std::optional<std::string> switch_warning;
  std::optional<std::string> size_warning;
};

Settings read_settings();

/// `given`, or else the folder that the environment names, as an absolute path. Empty if there is
/// none.
std::filesystem::path resolve_directory(const std::filesystem::path& given);

}  // namespace shapejit::cache
