#pragma once

#include <cstddef>
#include <cstdint>

#include "ridge/feature_source.hpp"
#include "ridge/wild_targets.hpp"

namespace shapejit::ridge {

/// What the iterative solver keeps in memory. Larger sizes save passes over the features.
struct SolverSizes {
  std::size_t held_out = 0;  ///< Series that are scored, to choose alpha.
  std::size_t group = 0;     ///< Targets that are solved together.
  std::size_t basis = 0;     ///< Directions that a fit remembers: at least 3 for each of a group.
  std::size_t sample = held_out;  ///< Series that make the preconditioner.
  std::size_t trials = 1;         ///< As trial_count() gives.

  /// The sizes that do best if they need at most `bytes`, or else smaller ones, down to the least
  /// that work. Those may still need more than `bytes`.
  static SolverSizes within(std::uint64_t bytes, std::size_t rows, std::size_t columns,
                            std::size_t targets, std::size_t trials);

  /// The most memory that the solver takes beside its source.
  std::uint64_t bytes(std::size_t rows, std::size_t columns, std::size_t targets) const;
  /// The most rows of a product that it asks of its source.
  std::size_t product_width() const { return (trials + 1) * group; }
};

/// The steps of fit_iterative_ridge().
class IterativeSolver {
 public:
  virtual ~IterativeSolver() = default;

  virtual Attempt fit(const Stage& stage, const Matrix& targets) = 0;
  /// sides · (Zᵀ·W·Z + αI)⁻¹, to about a tenth.
  virtual Mat<float> solve_roughly(const Stage& stage, const Mat<float>& sides, double alpha) = 0;

  Standardization before_bound;
  Standardization standardization;  ///< What makes Z of the bounded features.
};

/// All arguments but the stage and the sizes must outlive it.
std::unique_ptr<IterativeSolver> make_iterative_solver(const Stage& stage, FeatureSource& source,
                                                       const RidgeProblem& problem,
                                                       const TrainingRows& rows,
                                                       const SolverSizes& sizes);

/// Ridge in some tens of passes over the features, and in memory that does not grow with them.
/// Alpha is the one with the least error on held-out series, and the weights are fitted to all
/// series. Throws NotConverged.
RidgeFit fit_iterative_ridge(const Stage& stage, FeatureSource& source, const RidgeProblem& problem,
                             const SolverSizes& sizes);

}  // namespace shapejit::ridge
