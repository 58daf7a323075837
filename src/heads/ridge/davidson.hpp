#pragma once

#include <functional>
#include <optional>

#include "ridge/preconditioner.hpp"
#include "ridge/subspace.hpp"

namespace shapejit::ridge {

/// The normal equations of some targets: weights · (A + αI) = sides, with A = Zᵀ·W·Z.
struct NormalEquations {
  /// products = directions · A, which is a pass over the features.
  std::function<void(const Stage&, const In<float>& directions, Out<float> products)> multiply;
  In<float> sides;
  HeldOut held_out;
  double held_out_share = 0;    ///< Of the weight of all series.
  std::optional<double> alpha;  ///< Unset means the one with the least error on held-out series.
};

struct DavidsonResult {
  double alpha = 0;
  Mat<float> weights;           ///< Fitted to all series.
  Mat<double> held_out_scores;  ///< From a fit without the held-out series.
};

/// A block Davidson method. Each pass adds the preconditioned residuals to a subspace of at most
/// `capacity` directions, in which all alphas are solved at once. So choosing alpha costs no
/// passes.
DavidsonResult solve_by_davidson(const Stage& stage, const NormalEquations& equations,
                                 const Preconditioner& preconditioner, Index capacity);

}  // namespace shapejit::ridge
