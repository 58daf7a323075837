#pragma once

#include <span>
#include <vector>

#include "model/ridge.hpp"
#include "shapejit/classifier.hpp"
#include "shapejit/ensemble.hpp"

// The steps of a fit on either side of the ridge solver, wherever the features are held.
namespace shapejit::model {

/// Targets of ±1, one class against the rest. Throws InputError for bad labels or weights.
RidgeProblem classification_problem(const Labels& labels, std::span<const double> class_weights);

/// Throws InputError for a target that is not finite, or too large.
RidgeProblem regression_problem(std::span<const double> targets);

/// Adds the temperature and the held-out accuracy.
Classifier make_classifier(ShapeletTransform transform, const Labels& labels,
                           const RidgeProblem& problem, RidgeFit fit);

/// Weights the member's vote by its held-out accuracy.
EnsembleMember make_member(View view, const PeriodogramScale& scale, Classifier classifier);

}  // namespace shapejit::model
