#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "model/preconditioner.hpp"
#include "model/subspace.hpp"

namespace shapejit::model {

/// The normal equations of some targets: weights · (A + αI) = sides, with A = Zᵀ·W·Z.
struct NormalEquations {
  /// products = directions · A, which is a pass over the features.
  std::function<void(const Stage&, Dense<const float> directions, Dense<float> products)> multiply;
  Dense<const float> sides;
  HeldOut held_out;
  double held_out_share = 0;    ///< Of the weight of all series.
  std::optional<double> alpha;  ///< Unset means the one with the least error on held-out series.
};

struct DavidsonResult {
  double alpha = 0;
  DenseBuffer<float> weights;  ///< Fitted to all series.
  Matrix held_out_scores;      ///< From a fit without the held-out series.
};

/// A block Davidson method. Each pass adds the preconditioned residuals to a subspace of at most
/// `capacity` directions, in which all alphas are solved at once. So choosing alpha costs no
/// passes.
DavidsonResult solve_by_davidson(const Stage& stage, const NormalEquations& equations,
                                 const Preconditioner& preconditioner, std::size_t capacity);

}  // namespace shapejit::model
