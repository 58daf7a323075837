#include "cli/flags.hpp"

#include <utility>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "cli/console.hpp"
#include "shapejit/cache.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::cli {
namespace {

void show_warning(const Warning& warning) {
  print_warning(with_flags(warning.diagnostic));
}

void assign_option(const Option& option, const std::string& text, Json& value) {
  using enum Option::Type;
  const Option::Type type = option.type();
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

void add_option_flags(Command& command, Json& given) {
  command.group = "Shapelets";
  const Json defaults = to_json(TransformOptions());
  for (const Option& option : option_table()) {
    const Json& usual = defaults[option.name];
    std::string shown = usual.dump();
    std::erase_if(shown, [](char c) { return c == '"' || c == '[' || c == ']'; });
    shown = usual.is_null() || usual.is_boolean() ? "" : fmt::format(" Default: {}.", shown);
    command
        .option(flag_of(option.name) + (option.name == "seed" ? ",--random-state" : ""),
                std::string(option.placeholder), std::string(option.help) + shown,
                [&](const std::string& text) { assign_option(option, text, given[option.name]); })
        .list = option.type() == Option::Type::numbers || option.type() == Option::Type::pair;
  }
}

void add_method_flag(Command& command, std::optional<Method>& method) {
  command.option("--method", "NAME",
                 "pooled, the fastest and most accurate; rdst, the default; or ensemble, a vote of "
                 "three RDSTs",
                 [&method](const std::string& value) { method = parse_method(value); });
}

void add_fit_flags(Command& command, FitFlags& flags) {
  command.group = "Model";
  add_method_flag(command, flags.method);
  command.flag("--ensemble", "The same as --method ensemble", flags.ensemble);
  command.flag("--regression", "Treat the labels as numeric targets", flags.regression);
  command.flag("--classification", "Treat the labels as classes", flags.classification);
  add_option_flags(command, flags.options);
}

experiment::FitSettings FitFlags::settings() const {
  if (regression && classification) reject("--regression and --classification exclude each other");
  const Method chosen = method.value_or(ensemble ? Method::ensemble : Method::rdst);
  if (ensemble && chosen != Method::ensemble)
    reject("--ensemble excludes --method {}", name_of(chosen));
  if (keep && chosen == Method::ensemble)
    reject("an ensemble cannot be pruned, so --keep excludes it");
  if (regression && chosen == Method::ensemble)
    reject("--ensemble classifies, so it excludes --regression");
  return {recipe_from(chosen, options),
          regression || classification ? std::optional(regression) : std::nullopt, keep};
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
