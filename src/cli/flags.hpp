#pragma once

#include "cli/command.hpp"
#include "cli/fitting.hpp"
#include "cli/json.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/engine.hpp"

namespace shapejit::cli {

struct EngineSettings {
  bool no_cache = false;
  RunOptions run;

  /// An engine that reports progress and warnings on standard error.
  Engine make_engine() const;
};

// The flags that commands share. Each set has a heading of its own in --help, so add a command's
// own options first.

void add_json_flag(Command& command, bool& json);
/// Every member of TransformOptions.
void add_transform_flags(Command& command, TransformOptions& options);
/// The transform's flags, and those that choose the kind of model.
void add_fit_flags(Command& command, FitSettings& settings);
void add_read_flags(Command& command, ReadOptions& options);
/// --threads, --memory-limit, --scratch-dir and --no-cache.
void add_engine_flags(Command& command, EngineSettings& settings);

/// The options by their Python names.
Json to_json(const TransformOptions& options);

/// A message of the library, with flags (--max-shapelets) in place of those names (max_shapelets).
std::string with_flag_names(std::string message);

}  // namespace shapejit::cli
