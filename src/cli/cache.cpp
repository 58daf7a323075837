#include "shapejit/cache.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

std::string count_of_entries(std::uint64_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

std::chrono::seconds to_age(std::string_view text) {
  constexpr std::string_view units = "smhd";
  constexpr std::array<double, 4> seconds_in = {1, 60, 3600, 86400};
  const std::size_t unit = text.empty() ? units.npos : units.find(text.back());
  const auto count = parse_finite(text.substr(0, text.size() - 1));
  if (unit == units.npos || !count || *count < 0 || *count > 1e9) {
    reject("'{}' is not an age such as 30d, 12h, 10m or 45s", text);
  }
  return std::chrono::seconds(static_cast<std::int64_t>(*count * seconds_in[unit]));
}

std::string state_of_cache(const CacheInfo& info) {
  if (!info.enabled) return "off";
  if (!info.problem.empty()) return "unusable: " + info.problem;
  return info.read_only ? "read-only" : "on";
}

/// Each command warns of the settings that are not understood.
CacheInfo parse_and_look(CommandLine& line) {
  line.parse();
  CacheInfo info = cache_info();
  for (const std::string& warning : info.warnings) print_warning(warning);
  return info;
}

void show_cache(CommandLine& line) {
  JsonFlag json(line);
  const CacheInfo info = parse_and_look(line);
  Table rows = {{"Folder", info.directory.empty() ? "none" : info.directory.string()},
                {"State", state_of_cache(info)}};
  if (info.enabled && info.problem.empty()) {
    rows.push_back({"Entries", std::to_string(info.entries)});
    rows.push_back({"Size", fmt::format("{} of at most {}", format_byte_size(info.bytes),
                                        format_byte_size(info.max_bytes))});
    rows.push_back({"Index", info.network ? "one for each host (network file system)" : "local"});
  }
  json.print({{"enabled", info.enabled},
              {"directory", info.directory.empty() ? Json() : Json(info.directory.string())},
              {"problem", info.problem.empty() ? Json() : Json(info.problem)},
              {"read_only", info.read_only},
              {"network", info.network},
              {"entries", info.entries},
              {"bytes", info.bytes},
              {"max_bytes", info.max_bytes}},
             format_table(rows));
}

void list_entries(CommandLine& line) {
  JsonFlag json(line);
  parse_and_look(line);
  Json items = Json::array();
  Table rows = {{"Key", "CPU", "Size", "Last used", "Kernel"}};
  for (const CacheEntry& entry : list_cache()) {
    const std::string used =
        fmt::format("{:%FT%TZ}", fmt::gmtime(entry.last_used.time_since_epoch().count()));
    items.push_back(Json({{"key", entry.key},
                          {"signature", entry.signature},
                          {"cpu", entry.cpu},
                          {"bytes", entry.bytes},
                          {"last_used", used}}));
    rows.push_back({entry.key, entry.cpu, format_byte_size(entry.bytes), used,
                    entry.signature.empty() ? "(unreadable)" : entry.signature});
  }
  json.print(items, rows.size() > 1 ? format_table(rows) : "The cache is empty.\n");
}

void verify_entries(CommandLine& line) {
  JsonFlag json(line);
  bool repair = false;
  line.flag("--repair", "Remove damaged entries, and rebuild a damaged index", repair);
  parse_and_look(line);
  const CacheVerification report = repair ? repair_cache() : verify_cache();
  const bool sound = std::ranges::all_of(report.damage, &CacheDamage::repaired);
  Json items = Json::array();
  std::string text;
  for (const CacheDamage& damage : report.damage) {
    items.push_back(Json(
        {{"file", damage.file.string()}, {"cause", damage.cause}, {"repaired", damage.repaired}}));
    text += fmt::format("{} {}: {}\n", damage.repaired ? "repaired" : "damaged",
                        printable(damage.file.string()), printable(damage.cause));
  }
  text += fmt::format("Sound: {}. Damaged files: {}.\n", count_of_entries(report.sound_entries),
                      report.damage.size());
  if (!sound && !repair) text += "'shapejit cache verify --repair' removes the damage.\n";
  json.print({{"ok", sound}, {"sound_entries", report.sound_entries}, {"damage", items}}, text);
  if (!sound) line.exit_status = exit_failure;
}

void report_removal(const JsonFlag& json, const CacheRemoval& removal) {
  json.print({{"removed_entries", removal.entries}, {"removed_bytes", removal.bytes}},
             fmt::format("Removed {} ({}).\n", count_of_entries(removal.entries),
                         format_byte_size(removal.bytes)));
}

void prune_entries(CommandLine& line) {
  JsonFlag json(line);
  CacheLimits limits;
  line.option("--max-size", "SIZE", "Keep at most this (default: SHAPEJIT_CACHE_MAX_SIZE or 256M)",
              [&limits](const std::string& value) {
                limits.max_bytes = parse_byte_size(value);
                if (!limits.max_bytes) reject("'{}' is not a size such as 500M", value);
              });
  line.option("--max-age", "AGE", "Remove what has not been used for so long, such as 30d or 12h",
              [&limits](const std::string& value) { limits.max_age = to_age(value); });
  parse_and_look(line);
  report_removal(json, prune_cache({}, limits));
}

void clear_entries(CommandLine& line) {
  JsonFlag json(line);
  parse_and_look(line);
  report_removal(json, clear_cache());
}

}  // namespace

void cache_command(CommandLine& line) {
  line.examples = {"shapejit cache info", "shapejit cache verify --repair",
                   "shapejit cache prune --max-size 10M --max-age 30d",
                   "SHAPEJIT_CACHE_DIR=/opt/shapejit-cache shapejit cache list --json"};
  line.run_one_of({
      {"info", "Show the folder, its state and its size", show_cache},
      {"list", "List the entries by their last use", list_entries},
      {"verify", "Check every entry and the index; exit with 1 on damage", verify_entries},
      {"prune", "Remove the least recently used entries", prune_entries},
      {"clear", "Remove every entry", clear_entries},
  });
}

}  // namespace shapejit::cli
