#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "base/memory_budget.hpp"
#include "base/stage.hpp"
#include "shapejit/linear_model.hpp"
#include "shapejit/matrix.hpp"
#include "shapejit/options.hpp"

// Ridge regression on any features.
namespace shapejit::ridge {

/// logspace(-4, 4, 20), spelled out because pow() may round differently on another machine.
// clang-format off
inline constexpr std::array<double, 20> ridge_alphas = {
    0.0001, 0.00026366508987303583, 0.0006951927961775605, 0.0018329807108324356,
    0.004832930238571752, 0.012742749857031334, 0.03359818286283781, 0.08858667904100823,
    0.23357214690901212, 0.615848211066026, 1.623776739188721, 4.281332398719396,
    11.288378916846883, 29.763514416313132, 78.47599703514607, 206.913808111479,
    545.5594781168514, 1438.44988828766, 3792.690190732246, 10000.0,};
// clang-format on

/// Minimize Σ_i row_weights[i] · |targets_i − scores_i|² + α·|weights|² on standardized features.
struct RidgeProblem {
  Matrix targets;                   ///< A row for each series.
  std::vector<double> row_weights;  ///< One for each series: none negative, and not all zero.
  /// For each feature, the deviation that rounding alone could give it. Empty means zeros.
  std::vector<double> noise_levels;
  Solver solver = Solver::automatic;

  double noise_level(std::size_t j) const { return noise_levels.empty() ? 0 : noise_levels[j]; }
  bool is_weighted() const {
    return std::ranges::min(row_weights) != std::ranges::max(row_weights);
  }
};

struct RidgeFit {
  LinearModel linear;
  /// Some or all of the series with a positive weight, and their scores from fits without them.
  std::vector<std::size_t> held_out_rows;
  Matrix held_out_scores;
};

/// The weighted mean of each column of the targets.
std::vector<double> target_means(const RidgeProblem& problem);
/// What brings the centered targets to a size that float32 can work with.
double target_unit(const RidgeProblem& problem);

/// Writes the features of `count` series from `first` on, row after row.
using Producer =
    std::function<void(const Stage&, std::size_t first, std::size_t count, double* features)>;

/// Fits with the solver and the storage that the sizes and the budget call for.
RidgeFit fit_ridge(RunOptions run, MemoryBudget budget, std::size_t columns,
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
