#pragma once

#include "block/feature_set.hpp"
#include "options/table.hpp"

namespace shapejit::detail {

/// A preset of the model: the blocks of its members, and the options that they take.
struct Method {
  MethodInfo info;
  /// With the defaults filled in. Throws InputError for one that is wrong whatever the data.
  Json (*completed)(const Json& options);
  /// The features of each member. The series have been checked, and `classes` may be empty.
  std::vector<FeatureSet> (*sample)(const Engine& engine, SeriesBatch series,
                                    std::span<const std::uint32_t> classes, const Json& options);
  std::vector<unsigned> (*kernel_ids)(const Json& options);
  /// Whether its members vote. Otherwise it has one.
  bool votes = false;
  /// Whether bridging wild values is part of its features. Otherwise only a head sees them so.
  bool tames = false;
  /// Whether its classifiers score in integers. Its features must then fit a float.
  bool rounds = false;
};

/// An engine that reports its stages with the view after their names. `engine` must outlive it.
inline Engine engine_for_view(const Engine& engine, View view) {
  const RunOptions& outer = engine.run_options();
  if (!outer.on_progress) return engine;
  RunOptions run = outer;
  run.on_progress = [&outer, view](const Progress& progress) {
    outer.on_progress({fmt::format("{} ({})", progress.stage, to_string(view)), progress.fraction});
  };
  return engine.with(std::move(run));
}

}  // namespace shapejit::detail
