#pragma once

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "shapejit/any_model.hpp"

namespace shapejit::cli {

struct EngineSettings {
  bool no_cache = false;
  RunOptions run;

  /// An engine that reports progress and warnings on standard error.
  Engine make_engine() const;
  /// The options, under the memory limit.
  ReadOptions limited(ReadOptions options) const {
    options.memory_limit = run.memory_limit;
    return options;
  }
};

struct RecipeFlags {
  std::string method;
  Json options = Json::object();  ///< Those that are typed.

  bool are_given() const { return !method.empty() || !options.empty(); }
  Recipe recipe() const { return Recipe(method, json_text(options)); }
};

struct FitFlags : RecipeFlags {
  bool regression = false;
  bool classification = false;
  std::vector<std::string> class_weights;
  std::optional<std::size_t> keep;

  bool are_given() const {
    return RecipeFlags::are_given() || regression || classification || !class_weights.empty() ||
           keep;
  }
  /// Throws InputError for flags that are wrong whatever the data.
  FitSettings settings() const;
};

// The flags that commands share. Each set has a heading of its own in --help, so add a command's
// own options first.

void add_json_flag(Command& command, bool& json);
/// --method, and the options of all methods.
void add_recipe_flags(Command& command, RecipeFlags& flags);
/// Those, and the flags that choose the kind of model.
void add_fit_flags(Command& command, FitFlags& flags);
void add_keep_flag(Command& command, std::optional<std::size_t>& keep);
void add_read_flags(Command& command, ReadOptions& options);
/// --threads, --memory-limit, --scratch-dir and --no-cache.
void add_engine_flags(Command& command, EngineSettings& settings);

}  // namespace shapejit::cli
