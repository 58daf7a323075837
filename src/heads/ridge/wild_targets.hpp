#pragma once

#include <functional>

#include "ridge/training_rows.hpp"

namespace shapejit::ridge {

/// A fit to some targets, and a score of each series that depends little on its own target. That is
/// NaN where there is none, and needed only if the problem doubts its targets.
struct Attempt {
  RidgeFit fit;
  Matrix scores;
};
using Attempter = std::function<Attempt(const Stage&, const Matrix& targets)>;

/// Fits the problem. Where it doubts its targets, those that lie far beyond what the other series
/// predict are pulled in, and it is fitted again. This is Hampel's regression, with limits so wide
/// that ordinary targets are fitted once, and as they are.
RidgeFit fit_despite_wild_targets(const Stage& stage, const RidgeProblem& problem,
                                  const TrainingRows& rows, const Attempter& attempt);

}  // namespace shapejit::ridge
