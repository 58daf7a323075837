#pragma once

#include <cstddef>
#include <cstdint>

#include "model/ridge.hpp"
#include "shapejit/transform.hpp"

namespace shapejit::model {

/// What else the call holds, or will hold, under the same memory limit.
struct HeldBeside {
  std::uint64_t bytes = 0;
  std::size_t models = 0;  ///< Of the same size as the one that is fitted.
};

/// Transforms the training series and fits ridge to their features, with the solver and the storage
/// that their number and the memory limit call for. Sets the problem's noise levels.
RidgeFit fit_ridge(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series,
                   RidgeProblem& problem, const HeldBeside& beside = {});

}  // namespace shapejit::model
