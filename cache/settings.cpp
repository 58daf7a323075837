#include "cache/settings.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <atomic>
#include <vector>

#include "base/text.hpp"
#include "shapejit/cache.hpp"

namespace shapejit {
namespace cache {
namespace {

std::atomic<bool> enabled_by_code = true;

std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = lowered(trimmed(text));
  if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::filesystem::path absolute_variable(const char* name) {
  const std::string value = environment_variable(name).value_or("");
  return value.starts_with('/') ? value : "";
}

std::filesystem::path under_home(std::string_view relative) {
  if (const auto home = absolute_variable("HOME"); !home.empty()) return home / relative;
  passwd account{};
  passwd* found = nullptr;
  std::vector<char> strings(16384);
  getpwuid_r(geteuid(), &account, strings.data(), strings.size(), &found);
  if (found == nullptr || account.pw_dir == nullptr || account.pw_dir[0] != '/') return {};
  return std::filesystem::path(account.pw_dir) / relative;
}

std::filesystem::path directory_from_environment() {
  if (const auto named = environment_variable("SHAPEJIT_CACHE_DIR")) {
    // No shell expands a value that was set in a Dockerfile or from Python.
    return named->starts_with("~/") ? under_home(named->substr(2)) : std::filesystem::path(*named);
  }
  if (const auto base = absolute_variable("XDG_CACHE_HOME"); !base.empty())
    return base / "shapejit";
  return under_home(".cache/shapejit");
}

}  // namespace

Settings read_settings() {
  Settings settings{.enabled = enabled_by_code};
  if (const auto text = environment_variable("SHAPEJIT_DISABLE_CACHE")) {
    if (const auto disabled = parse_switch(*text)) {
      settings.enabled = !*disabled;
    } else {
      settings.switch_warning = fmt::format(
          "SHAPEJIT_DISABLE_CACHE='{}' is ignored: use 1, true, yes or on, or 0, false, no or off",
          *text);
    }
  }
  if (const auto text = environment_variable("SHAPEJIT_CACHE_MAX_SIZE")) {
    if (const auto bytes = parse_byte_size(*text)) {
      settings.max_bytes = *bytes;
    } else {
      settings.size_warning = fmt::format(
          "SHAPEJIT_CACHE_MAX_SIZE='{}' is ignored: use a size such as 500M or 2G", *text);
    }
  }
  return settings;
}

std::filesystem::path resolve_directory(const std::filesystem::path& given) {
  std::filesystem::path directory = given.empty() ? directory_from_environment() : given;
  if (directory.empty() || directory.is_absolute()) return directory;
  std::error_code no_working_directory;
  return std::filesystem::absolute(directory, no_working_directory);
}

}  // namespace cache

void set_cache_enabled(bool enabled) {
  cache::enabled_by_code = enabled;
}

bool cache_enabled() {
  return cache::read_settings().enabled;
}

}  // namespace shapejit
