#pragma once

#include "model/ridge.hpp"
#include "shapejit/transform.hpp"

namespace shapejit::model {

/// Transforms the training series and fits ridge to their features, with the solver and the storage
/// that their number and the memory limit call for. Sets the problem's noise levels.
RidgeFit fit_ridge(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series,
                   RidgeProblem& problem);

}  // namespace shapejit::model
