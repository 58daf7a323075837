#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/hold_outs.hpp"
#include "base/memory_budget.hpp"
#include "base/stage.hpp"
#include "shapejit/linear_model.hpp"
#include "shapejit/matrix.hpp"
#include "shapejit/options.hpp"

// Ridge regression on any features.
namespace shapejit::ridge {

/// The bound of a fitted LinearModel, in deviations. A class gains nothing from a feature that is
/// far out, but a number may well lie beyond those of the training series.
inline constexpr double bound_for_classes = 3;
inline constexpr double bound_for_numbers = 12;

/// Minimize Σ_i row_weights[i] · |targets_i − scores_i|² + α·|weights|², on features that are
/// standardized, bounded and standardized again. Alpha has the least error on held-out series.
struct RidgeProblem {
  Matrix targets;                   ///< A row for each series.
  std::vector<double> row_weights;  ///< One for each series: none negative, and not all zero.
  /// For each feature, the deviation that rounding alone could give it. Empty means zeros.
  std::vector<double> noise_levels;
  Solver solver = Solver::automatic;
  HoldOuts hold_outs;
  /// The targets are measurements, some of which may be wild: see wild_targets.hpp.
  bool doubts_targets = false;
  double bound = bound_for_classes;
  /// After so many, the iterative solver gives up.
  std::size_t most_passes = 200;

  double noise_level(std::size_t j) const { return noise_levels.empty() ? 0 : noise_levels[j]; }
};

struct RidgeFit {
  LinearModel linear;
  /// Some or all of the series with a positive weight, ascending, and their scores from fits
  /// without them and what is held out with them.
  std::vector<std::size_t> held_out_rows;
  Matrix held_out_scores;
  /// How many series each stands for: 1, unless they are a sample.
  std::vector<double> held_out_counts;
  std::vector<double> deviations;  ///< Of each bounded feature.
  Matrix tamed_targets;            ///< What it was fitted to, if it doubted its targets.
};

/// The weighted mean of each column.
std::vector<double> target_means(const Matrix& targets, std::span<const double> weights);
/// What brings the centered targets to a size that float32 can work with.
double target_unit(const Matrix& targets, std::span<const double> means);

/// Writes the features of some series, row after row.
struct Producer {
  template <class Feature>
  using Writer = std::function<void(const Stage&, std::span<const std::size_t> rows, Feature*)>;

  Writer<double> wide;
  Writer<float> narrow = {};  ///< Only if that loses nothing.

  /// Whose row i is rows[i] of this one. Both must outlive it.
  Producer of_some(std::span<const std::size_t> rows) const;
};

/// Fits with the solver and the storage that the sizes and the budget call for. If the iterative
/// solver does not converge, another is used, or else Error is thrown.
RidgeFit fit_ridge(const RunOptions& run, const MemoryBudget& budget, std::size_t columns,
                   const RidgeProblem& problem, const Producer& produce);

/// With fewer series than this, too few can be held out for the iterative solver.
inline constexpr std::size_t least_for_iterative_ridge = 500;

class FeatureSource;
/// Takes the most rows that a product will have.
using SourceMaker = std::function<std::shared_ptr<FeatureSource>(std::size_t width)>;

/// Fits on features that other processes hold: see remote_features.hpp.
RidgeFit fit_remote_ridge(const RunOptions& run, const MemoryBudget& budget, std::size_t columns,
                          const RidgeProblem& problem, const SourceMaker& make_source);

}  // namespace shapejit::ridge
