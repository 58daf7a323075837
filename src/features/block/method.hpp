#pragma once

#include "block/feature_set.hpp"
#include "options/table.hpp"

namespace shapejit::detail {

enum class Learner { ridge, forest };

/// A member that has no head yet. Only a stack reads more than its features.
struct Candidate {
  FeatureSet features;
  std::string name = {};
  double prior = 1;  ///< The weight that it has until the data say otherwise.
  Learner learner = Learner::ridge;
};

/// A preset of the model: the blocks of its members, and the options that they take.
struct Method {
  MethodInfo info;
  /// With the defaults filled in. Throws InputError for one that is wrong whatever the data.
  Json (*completed)(const Json& options);
  /// Its members. The series have been checked, and `classes` may be empty.
  std::vector<Candidate> (*sample)(const Engine& engine, SeriesBatch series,
                                   std::span<const std::uint32_t> classes, const Json& options);
  std::vector<unsigned> (*kernel_ids)(const Json& options);
  /// Whether its members vote. Otherwise it has one, or is a stack.
  bool votes = false;
  /// Whether bridging wild values is part of its features. Otherwise only a head sees them so.
  bool tames = false;
  /// Whether its classifiers score in integers. Its features must then fit a float.
  bool rounds = false;
  /// Whether its scores are a sum of its members', with weights that it learns.
  bool stacks = false;
};

/// An engine that reports its stages with a member's name after theirs. `engine` must outlive it.
inline Engine engine_for(const Engine& engine, std::string_view member) {
  const RunOptions& outer = engine.run_options();
  if (!outer.on_progress) return engine;
  RunOptions run = outer;
  run.on_progress = [&outer, name = std::string(member)](const Progress& progress) {
    outer.on_progress({fmt::format("{} ({})", progress.stage, name), progress.fraction});
  };
  return engine.with(std::move(run));
}

}  // namespace shapejit::detail
