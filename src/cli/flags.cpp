#include "cli/flags.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/console.hpp"
#include "cli/fail.hpp"
#include "cli/output.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/limits.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

void assign_option(const Option& option, const std::string& text, Json& value) {
  using enum Option::Type;
  const Option::Type type = option.type;
  if (type == count)
    value = !text.empty() && text == option.word ? Json(text) : Json(to_count(text));
  if (type == number) value = to_number(text);
  if (type == choice) value = text;
  if (type != numbers && type != pair) return;
  if (type == pair) value = Json::array();
  for (const std::string& item : to_list(text)) value.push_back(to_number(item));
}

/// With its default, and those that other methods have.
std::string help_of(const Option& option, std::span<const MethodInfo> all) {
  if (option.usual == "null") return std::string(option.help);
  std::string shown = option.usual;
  for (const MethodInfo& method : all) {
    const auto own = std::ranges::find(method.options, option.name, &Option::name);
    if (own != method.options.end() && own->usual != option.usual)
      shown += fmt::format("; {} in {}", own->usual, method.name);
  }
  std::erase_if(shown, [](char c) { return c == '"' || c == '[' || c == ']'; });
  return fmt::format("{} Default: {}.", option.help, shown);
}

std::uint64_t to_size(const std::string& text, std::string_view example) {
  const std::uint64_t bytes = parse_byte_size(text).value_or(0);
  if (bytes == 0) reject("'{}' is not a size such as {}", text, example);
  return bytes;
}

void add_read_flags(CommandLine& line, ReadOptions& options) {
  line.group = "Reading";
  for (const ReadOption& option : read_option_table()) {
    const auto assign = [&options, &option](const std::string& value) {
      const bool is_list = option.placeholder.ends_with("...");
      for (const std::string& item :
           is_list ? to_list(not_empty(value)) : std::vector{not_empty(value)})
        option.set(options, item);
    };
    line.option(flag_of(option.name), std::string(option.placeholder), std::string(option.help),
                assign);
  }
}

std::map<std::string, double> numbers_by_class(std::string_view flag, std::string_view otherwise,
                                               std::span<const std::string> items) {
  std::map<std::string, double> numbers;
  for (const std::string& item : items) {
    const std::size_t sign = item.rfind('=');
    const auto number = parse_finite(trimmed(std::string_view(item).substr(sign + 1)));
    if (sign == std::string::npos || !number)
      reject("{} takes {} or such as rare=5,common=1, not '{}'", flag, otherwise, item);
    numbers[std::string(trimmed(item.substr(0, sign)))] = *number;
  }
  return numbers;
}

}  // namespace

JsonFlag::JsonFlag(CommandLine& line) {
  line.flag("--json", "Print the result as JSON", is_given);
}

void JsonFlag::print(const Json& json, std::string_view text) const {
  cli::print(is_given ? json_text(json) : text);
}

RecipeFlags::RecipeFlags(CommandLine& line) {
  static const std::vector<MethodInfo> all = methods();
  std::vector<std::string> choices;
  choices.reserve(all.size());
  for (const MethodInfo& info : all)
    choices.push_back(
        fmt::format("{}{}: {}", info.name, choices.empty() ? " (the default)" : "", info.summary));
  line.group = "Model";
  line.option("--method", "NAME", fmt::format("{}", fmt::join(choices, "; ")), store(method));
  std::set<std::string_view> declared;
  for (const MethodInfo& info : all) {
    line.group = &info == all.data() ? "Model" : fmt::format("With --method {}", info.name);
    for (const Option& option : info.options) {
      if (!declared.insert(option.name).second) continue;
      const std::string flag = flag_of(option.name);
      if (option.type == Option::Type::flag) {
        line.flag(flag, std::string(option.help), [&] { options[option.name] = true; });
        continue;
      }
      line.option(
          flag, std::string(option.placeholder), help_of(option, all),
          [&](const std::string& text) { assign_option(option, text, options[option.name]); });
    }
  }
}

FitFlags::FitFlags(CommandLine& line, bool offers_keep) : RecipeFlags(line) {
  line.group = "Model";
  line.flag("--regression", "Treat the labels as numeric targets", regression);
  line.flag("--classification", "Treat the labels as classes", classification);
  line.option("--class-weight", "balanced|CLASS=W,...",
              "How much each class's series count in the fit (default: 1)",
              store_list(class_weights));
  if (!offers_keep) return;
  line.option("--costs", "METRIC|CLASS=C,...",
              "Of missing each class (default: 1), or what to tune them for: accuracy, "
              "balanced_accuracy or f1_macro",
              store_list(costs));
  line.option("--keep", "N", "Prune the model to at most N shapelets", store_count(keep, 1));
  line.option("--flash", "SIZE", "Prune it until its exported C fits so much flash, such as 32K",
              [this](const std::string& value) { flash = to_size(value, "32K"); });
  line.option("--ram", "SIZE", "And so much RAM, such as 6K",
              [this](const std::string& value) { ram = to_size(value, "6K"); });
}

FitSettings FitFlags::settings() const {
  if (regression && classification) reject("--regression and --classification exclude each other");
  FitSettings settings{
      recipe(), regression || classification ? std::optional(regression) : std::nullopt, keep};
  settings.flash = flash;
  settings.ram = ram;
  if (regression && method == "ensemble")
    reject("an ensemble classifies, so it excludes --regression");
  settings.balanced = class_weights == std::vector<std::string>{"balanced"};
  if (!settings.balanced)
    settings.class_weights = numbers_by_class("--class-weight", "'balanced'", class_weights);
  if (costs.size() == 1 && costs[0].find('=') == std::string::npos) {
    settings.cost_metric = costs[0];
  } else {
    settings.costs = numbers_by_class("--costs", "a metric", costs);
  }
  return settings;
}

RunFlags::RunFlags(CommandLine& line, bool reads_data) {
  read.on_warning = run.on_warning;
  if (reads_data) add_read_flags(line, read);
  line.group = "Resources";
  line.option("--threads", "N", "0, the default, means the CPUs that the process was given",
              store_count(run.threads, 0, limits::max_threads));
  line.option("--memory-limit", "SIZE", "Such as 500M or 4G (default: what the process has)",
              [this](const std::string& value) {
                run.memory_limit = read.memory_limit = to_size(value, "4G");
              });
  line.option("--scratch-dir", "DIR", "For features that do not fit in memory (default: TMPDIR)",
              [this](const std::string& value) { run.scratch_directory = value; });
  line.flag("--no-cache", "Neither read nor write the kernel cache", no_cache);
}

Engine RunFlags::make_engine() const {
  if (no_cache) set_cache_enabled(false);
  return Engine({.use_cache = !no_cache}, run);
}

}  // namespace shapejit::cli
