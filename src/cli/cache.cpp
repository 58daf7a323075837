#include "shapejit/cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <memory>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

struct CacheArguments {
  bool json = false;
  bool repair = false;
  CacheLimits limits;
};

std::string count_of_entries(std::uint64_t count) {
  return fmt::format("{} {}", count, count == 1 ? "entry" : "entries");
}

std::string utc_text(std::chrono::sys_seconds time) {
  const std::time_t seconds = time.time_since_epoch().count();
  std::tm fields{};
  gmtime_r(&seconds, &fields);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &fields)};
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

int show_cache(const CacheArguments& arguments, const CacheInfo& info) {
  if (arguments.json) {
    print(json_text({{"enabled", info.enabled},
                     {"directory", info.directory.empty() ? Json() : Json(info.directory.string())},
                     {"problem", info.problem.empty() ? Json() : Json(info.problem)},
                     {"read_only", info.read_only},
                     {"network", info.network},
                     {"entries", info.entries},
                     {"bytes", info.bytes},
                     {"max_bytes", info.max_bytes}}));
    return exit_success;
  }
  Table rows = {{"Folder", info.directory.empty() ? "none" : info.directory.string()},
                {"State", state_of_cache(info)}};
  if (info.enabled && info.problem.empty()) {
    rows.push_back({"Entries", std::to_string(info.entries)});
    rows.push_back({"Size", fmt::format("{} of at most {}", format_byte_size(info.bytes),
                                        format_byte_size(info.max_bytes))});
    rows.push_back({"Index", info.network ? "one for each host (network file system)" : "local"});
  }
  print(format_table(rows));
  return exit_success;
}

int list_entries(const CacheArguments& arguments, const CacheInfo&) {
  Json items = Json::array();
  Table rows = {{"Key", "CPU", "Size", "Last used", "Kernel"}};
  for (const CacheEntry& entry : list_cache()) {
    items.push_back(Json({{"key", entry.key},
                          {"signature", entry.signature},
                          {"cpu", entry.cpu},
                          {"bytes", entry.bytes},
                          {"last_used", utc_text(entry.last_used)}}));
    rows.push_back({entry.key, entry.cpu, format_byte_size(entry.bytes), utc_text(entry.last_used),
                    entry.signature.empty() ? "(unreadable)" : entry.signature});
  }
  if (arguments.json) {
    print(json_text(items));
  } else {
    print(rows.size() > 1 ? format_table(rows) : "The cache is empty.\n");
  }
  return exit_success;
}

int verify_entries(const CacheArguments& arguments, const CacheInfo&) {
  const CacheVerification report = arguments.repair ? repair_cache() : verify_cache();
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
  if (!sound && !arguments.repair) text += "'shapejit cache verify --repair' removes the damage.\n";
  const Json result =
      Json({{"ok", sound}, {"sound_entries", report.sound_entries}, {"damage", items}});
  print(arguments.json ? json_text(result) : text);
  return sound ? exit_success : exit_failure;
}

int report_removal(const CacheArguments& arguments, const CacheRemoval& removal) {
  if (arguments.json) {
    print(json_text({{"removed_entries", removal.entries}, {"removed_bytes", removal.bytes}}));
  } else {
    print(fmt::format("Removed {} ({}).\n", count_of_entries(removal.entries),
                      format_byte_size(removal.bytes)));
  }
  return exit_success;
}

int prune_entries(const CacheArguments& arguments, const CacheInfo&) {
  return report_removal(arguments, prune_cache({}, arguments.limits));
}

int clear_entries(const CacheArguments& arguments, const CacheInfo&) {
  return report_removal(arguments, clear_cache());
}

}  // namespace

Command cache_command() {
  const auto arguments = std::make_shared<CacheArguments>();
  const auto subcommand = [&](const char* name, const char* summary, auto* action) {
    Command command{.name = name, .summary = summary, .run = [arguments, action] {
                      const CacheInfo info = cache_info();
                      for (const std::string& warning : info.warnings) print_warning(warning);
                      return action(*arguments, info);
                    }};
    add_json_flag(command, arguments->json);
    return command;
  };

  Command verify = subcommand("verify", "Check every entry and the index; exit with 1 on damage",
                              verify_entries);
  verify.flag("--repair", "Remove damaged entries, and rebuild a damaged index", arguments->repair);

  Command prune = subcommand("prune", "Remove the least recently used entries", prune_entries);
  CacheLimits& limits = arguments->limits;
  prune.option("--max-size", "SIZE", "Keep at most this (default: SHAPEJIT_CACHE_MAX_SIZE or 256M)",
               [&limits](const std::string& value) {
                 limits.max_bytes = parse_byte_size(value);
                 if (!limits.max_bytes) reject("'{}' is not a size such as 500M", value);
               });
  prune.option("--max-age", "AGE", "Remove what has not been used for so long, such as 30d or 12h",
               [&limits](const std::string& value) { limits.max_age = to_age(value); });

  return {.name = "cache",
          .summary = "Inspect or maintain the kernel cache; safe while jobs run",
          .examples = {"shapejit cache info", "shapejit cache verify --repair",
                       "shapejit cache prune --max-size 10M --max-age 30d",
                       "SHAPEJIT_CACHE_DIR=/opt/shapejit-cache shapejit cache list --json"},
          .subcommands = {subcommand("info", "Show the folder, its state and its size", show_cache),
                          subcommand("list", "List the entries by their last use", list_entries),
                          verify, prune, subcommand("clear", "Remove every entry", clear_entries)}};
}

}  // namespace shapejit::cli
