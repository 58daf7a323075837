#pragma once

#include "model/held_out_scores.hpp"
#include "sketch/sketch.hpp"

namespace shapejit::model {

/// What a model keeps of its training series so that it can be updated. Its size does not depend on
/// their number.
struct Recollection {
  std::vector<sketch::Sketch> sketches = {};  ///< One for each member.
  /// The series of each class so far. A regressor has one entry.
  std::vector<double> class_sizes = {};
  double distinct_share = 1;  ///< As in HoldOuts.
  // A regressor has neither of these.
  std::vector<double> class_weights = {};
  HeldOutScores held_out = {};

  /// Throws InputError unless it fits the model.
  void check(const Parts& parts) const;
  /// Counts the series of a problem.
  void count(const ridge::RidgeProblem& problem, std::span<const std::uint32_t> classes);
};

/// A model that was just fitted to these conformed series, with its Recollection. `held_out` and
/// the answers have the classes in the model's order.
AnyModel made_updatable(const Engine& engine, const AnyModel& model, SeriesBatch series,
                        const Answers& answers, const ridge::RidgeProblem& problem,
                        const HeldOutScores& held_out);

}  // namespace shapejit::model
