#pragma once

#include <span>

#include "ridge/ridge.hpp"
#include "shapejit/labels.hpp"

namespace shapejit::model {

/// Targets of ±1, one class against the rest. Throws InputError for bad labels or weights.
ridge::RidgeProblem classification_problem(const Labels& labels,
                                           std::span<const double> class_weights);

/// Throws InputError for a target that is not finite, or too large.
ridge::RidgeProblem regression_problem(std::span<const double> targets);

}  // namespace shapejit::model
