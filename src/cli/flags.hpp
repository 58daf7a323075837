#pragma once

#include "cli/command.hpp"
#include "experiment/fitting.hpp"
#include "options/options.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/engine.hpp"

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

struct FitFlags {
  Json options = Json::object();
  std::optional<Method> method;
  bool ensemble = false;
  bool regression = false;
  bool classification = false;
  std::optional<std::size_t> keep;

  /// Throws InputError for flags that are wrong whatever the data.
  experiment::FitSettings settings() const;
};

// The flags that commands share. Each set has a heading of its own in --help, so add a command's
// own options first.

void add_json_flag(Command& command, bool& json);
/// The flags of the table of options. `given` gets those that are typed.
void add_option_flags(Command& command, Json& given);
void add_method_flag(Command& command, std::optional<Method>& method);
/// Those, and the flags that choose the kind of model.
void add_fit_flags(Command& command, FitFlags& flags);
void add_keep_flag(Command& command, std::optional<std::size_t>& keep);
void add_read_flags(Command& command, ReadOptions& options);
/// --threads, --memory-limit, --scratch-dir and --no-cache.
void add_engine_flags(Command& command, EngineSettings& settings);

}  // namespace shapejit::cli
