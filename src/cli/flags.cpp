#include "cli/flags.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "cli/console.hpp"
#include "cli/fail.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/limits.hpp"
#include "shapejit/text.hpp"

namespace shapejit::cli {
namespace {

void show_warning(const Warning& warning) {
  print_warning(with_flags(warning.diagnostic));
}

void assign_option(const Option& option, const std::string& text, Json& value) {
  using enum Option::Type;
  const Option::Type type = option.type;
  if (type == flag) value = true;
  if (type == count)
    value = !text.empty() && text == option.word ? Json(text) : Json(to_count(text));
  if (type == number) value = to_number(text);
  if (type == choice) value = text;
  if (type != numbers && type != pair) return;
  if (type == pair) value = Json::array();
  for (const std::string& item : to_list(text)) value.push_back(to_number(item));
  if (type == pair && value.size() != 2)
    reject("'{}' is not two numbers with a comma between them", text);
}

/// With its default, and those that other methods have.
std::string help_of(const Option& option, std::span<const MethodInfo> all) {
  if (option.usual == "null" || option.type == Option::Type::flag) return std::string(option.help);
  std::string shown = option.usual;
  for (const MethodInfo& method : all) {
    const auto own = std::ranges::find(method.options, option.name, &Option::name);
    if (own != method.options.end() && own->usual != option.usual)
      shown += fmt::format("; {} in {}", own->usual, method.name);
  }
  std::erase_if(shown, [](char c) { return c == '"' || c == '[' || c == ']'; });
  return fmt::format("{} Default: {}.", option.help, shown);
}

}  // namespace

Engine EngineSettings::make_engine() const {
  if (no_cache) set_cache_enabled(false);
  RunOptions options = run;
  options.on_progress = show_progress;
  options.on_warning = show_warning;
  return Engine({.use_cache = !no_cache}, std::move(options));
}

void add_json_flag(Command& command, bool& json) {
  command.flag("--json", "Print the result as JSON", json).group = "Options";
}

void add_recipe_flags(Command& command, RecipeFlags& flags) {
  static const std::vector<MethodInfo> all = methods();
  std::vector<std::string> choices;
  for (const MethodInfo& method : all)
    choices.push_back(fmt::format("{}{}: {}", method.name, choices.empty() ? " (the default)" : "",
                                  method.summary));
  command.group = "Model";
  command.option("--method", "NAME", fmt::format("{}", fmt::join(choices, "; ")),
                 store(flags.method));
  for (const MethodInfo& method : all) {
    command.group = &method == all.data() ? "Model" : fmt::format("With --method {}", method.name);
    for (const Option& option : method.options) {
      const std::string flag = flag_of(option.name);
      if (std::ranges::count(command.parameters, flag, &Parameter::names) > 0) continue;
      command
          .option(flag, std::string(option.placeholder), help_of(option, all),
                  [&](const std::string& text) {
                    assign_option(option, text, flags.options[option.name]);
                  })
          .list = option.type == Option::Type::numbers || option.type == Option::Type::pair;
    }
  }
}

void add_fit_flags(Command& command, FitFlags& flags) {
  add_recipe_flags(command, flags);
  command.group = "Model";
  command.flag("--regression", "Treat the labels as numeric targets", flags.regression);
  command.flag("--classification", "Treat the labels as classes", flags.classification);
  command
      .option("--class-weight", "balanced|CLASS=W,...",
              "How much each class's series count in the fit (default: 1)",
              store(flags.class_weights))
      .list = true;
}

FitSettings FitFlags::settings() const {
  if (regression && classification) reject("--regression and --classification exclude each other");
  FitSettings settings{
      recipe(), regression || classification ? std::optional(regression) : std::nullopt, keep};
  if (keep && method == "ensemble") reject("an ensemble cannot be pruned, so --keep excludes it");
  if (regression && method == "ensemble")
    reject("an ensemble classifies, so it excludes --regression");
  settings.balanced = class_weights == std::vector<std::string>{"balanced"};
  for (const std::string& item : settings.balanced ? std::vector<std::string>() : class_weights) {
    const std::size_t sign = item.rfind('=');
    const auto weight = parse_finite(trimmed(std::string_view(item).substr(sign + 1)));
    if (sign == std::string::npos || !weight)
      reject("--class-weight takes 'balanced' or such as rare=5,common=1, not '{}'", item);
    settings.class_weights[std::string(trimmed(item.substr(0, sign)))] = *weight;
  }
  return settings;
}

void add_read_flags(Command& command, ReadOptions& options) {
  options.on_warning = show_warning;
  command.group = "Reading";
  for (const ReadOption& option : read_option_table()) {
    const bool is_list = option.placeholder.ends_with("...");
    const auto assign = [&options, &option, is_list](const std::string& value) {
      if (value.empty()) reject("the value is empty");
      for (const std::string& item : is_list ? to_list(value) : std::vector{value})
        option.set(options, item);
    };
    command
        .option(flag_of(option.name), std::string(option.placeholder), std::string(option.help),
                assign)
        .list = is_list;
  }
}

void add_keep_flag(Command& command, std::optional<std::size_t>& keep) {
  command.option("--keep", "N", "Prune the model to at most N shapelets",
                 [&keep](const std::string& value) { keep = to_count(value, 1); });
}

void add_engine_flags(Command& command, EngineSettings& settings) {
  RunOptions& run = settings.run;
  command.group = "Resources";
  command.option("--threads", "N", "0, the default, means the CPUs that the process was given",
                 [&run](const std::string& value) {
                   run.threads = static_cast<unsigned>(to_count(value, 0, limits::max_threads));
                 });
  command.option("--memory-limit", "SIZE", "Such as 500M or 4G (default: what the process has)",
                 [&run](const std::string& value) {
                   run.memory_limit = parse_byte_size(value).value_or(0);
                   if (run.memory_limit == 0) reject("'{}' is not a size such as 4G", value);
                 });
  command.option("--scratch-dir", "DIR", "For features that do not fit in memory (default: TMPDIR)",
                 [&run](const std::string& value) { run.scratch_directory = value; });
  command.flag("--no-cache", "Neither read nor write the kernel cache", settings.no_cache);
}

}  // namespace shapejit::cli
