#pragma once

#include <span>

#include "ridge/ridge.hpp"
#include "shapejit/labels.hpp"

namespace shapejit::model {

/// Targets of ±1, one class against the rest. Throws InputError for bad labels or weights.
ridge::RidgeProblem classification_problem(const Labels& labels,
                                           std::span<const double> class_weights);

/// Throws InputError for a target that is not finite, or too large.
ridge::RidgeProblem regression_problem(std::span<const double> targets, std::size_t each = 1);

/// Multiplies the weights of the rows, unless there are none. Throws InputError for bad ones.
void apply_sample_weights(ridge::RidgeProblem& problem, std::span<const double> weights);

}  // namespace shapejit::model
