#include "ridge/rounded_ridge.hpp"

#include "base/fail.hpp"
#include "ridge/dual_ridge.hpp"
#include "ridge/resident_features.hpp"

namespace shapejit::ridge {
namespace {

/// Each pass of refining then halves the error, or better.
constexpr std::size_t folded_for_each_series = 4;

struct GramCosts {
  double whole;
  double folded;  ///< With the passes that refine the solution.
};

GramCosts gram_costs(std::size_t rows, std::size_t columns, std::size_t targets) {
  const auto n = static_cast<double>(rows);
  const auto p = static_cast<double>(columns);
  return {n * n * p / 8, n * n * n * folded_for_each_series / 8 +
                             n * p * (60 + 12 * static_cast<double>(targets))};
}

DualSolution solve_dual(const Stage& stage, const ResidentFeatures& features, std::size_t columns,
                        const Eigen::RowVectorXd& roots, const Mat<double>& sides) {
  const GramCosts costs = gram_costs(sides.cols(), columns, sides.rows());
  const bool folds = costs.folded < costs.whole;
  if (folds) {
    const Index folded = folded_for_each_series * sides.cols();
    DualRidge estimate(features.gram(stage.part(0, 0.3), folded), folded, roots, sides);
    DualSolution solution = estimate.best(stage.part(0.3, 0.6));
    const auto times_gram = std::bind_front(&ResidentFeatures::times_gram, &features);
    if (solution.alpha > 0 && estimate.refine(stage.part(0.6, 0.9), times_gram, solution))
      return solution;
  }
  const Stage rest = stage.part(folds ? 0.9 : 0, 1);
  return DualRidge(features.gram(rest.part(0, 0.6), columns), std::nullopt, roots, sides)
      .best(rest.part(0.6, 1));
}

}  // namespace

RidgeFit fit_rounded_ridge(const RunOptions& run, std::size_t columns, const RidgeProblem& problem,
                           const Producer& produce) {
  RidgeFit fit;
  const ResidentFeatures features({run, "transform"}, columns, problem, produce, fit.linear);
  const Stage stage(run, "ridge");
  const Index rows = problem.targets.rows();
  const Index targets = problem.targets.columns();
  const Eigen::RowVectorXd weights = mapped(problem.row_weights.data(), 1, rows);
  const Eigen::RowVectorXd roots = weights.cwiseSqrt();
  const std::vector<double> means = target_means(problem);
  const double unit = target_unit(problem);
  const Mat<double> centered =
      (mapped(problem.targets).rowwise() - mapped(means.data(), 1, targets).row(0)).transpose();
  const DualSolution dual = solve_dual(stage.part(0, 0.95), features, columns, roots,
                                       centered * roots.asDiagonal() / unit);
  if (dual.alpha == 0)
    reject("ridge cannot be solved with weights this large; scale the weights down");

  // The last row gives the weighted mean of the features, which the intercept makes up for.
  Mat<float> coefficients(targets + 1, rows);
  coefficients.topRows(targets) = (dual.coefficients * roots.asDiagonal()).cast<float>();
  coefficients.row(targets) = (weights / weights.sum()).cast<float>();
  const Mat<float> combined = features.combine(stage.part(0.95, 1), coefficients);
  LinearModel& linear = fit.linear;
  linear.alpha = dual.alpha;
  linear.weights = Matrix(targets, columns);
  mapped(linear.weights) = unit * combined.topRows(targets).cast<double>();
  for (Index k = 0; k < targets; ++k)
    linear.intercepts.push_back(
        means[k] - mapped(linear.weights).row(k).dot(combined.row(targets).cast<double>()));

  for (Index i = 0; i < rows; ++i) {
    if (roots[i] > 0 && dual.denominators[i] > 0) fit.held_out_rows.push_back(i);
  }
  fit.held_out_scores = Matrix(fit.held_out_rows.size(), targets);
  for (Index at = 0; const std::size_t i : fit.held_out_rows) {
    mapped(fit.held_out_scores).row(at++) =
        mapped(problem.targets).row(i) -
        unit / dual.denominators[i] / roots[i] * dual.coefficients.col(i).transpose();
  }
  return fit;
}

std::uint64_t rounded_ridge_bytes(std::size_t rows, std::size_t columns, std::size_t targets) {
  return ResidentFeatures::bytes(rows, columns, targets + 1) + DualRidge::bytes(rows, targets) +
         sizeof(double) * columns * targets;
}

double rounded_ridge_cost(std::size_t rows, std::size_t columns, std::size_t targets) {
  const auto [whole, folded] = gram_costs(rows, columns, targets);
  const auto n = static_cast<double>(rows);
  return std::min(whole, folded) + n * n * (0.75 * n + 12 * static_cast<double>(targets));
}

}  // namespace shapejit::ridge
