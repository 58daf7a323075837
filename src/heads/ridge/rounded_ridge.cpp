#include "ridge/rounded_ridge.hpp"

#include <optional>

#include "ridge/dual_ridge.hpp"
#include "ridge/resident_features.hpp"
#include "ridge/wild_targets.hpp"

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

class RoundedRidge {
 public:
  RoundedRidge(const RunOptions& run, std::size_t columns, const RidgeProblem& problem,
               const TrainingRows& rows, const Producer& produce)
      : rows_(rows),
        columns_(columns),
        features_({run, "transform"}, columns, problem, produce, scaling_) {
    const GramCosts costs = gram_costs(rows.weights.size(), columns, problem.targets.columns());
    // An estimate gives the held-out scores of sets only roughly.
    folds_ = costs.folded < costs.whole && 10 * rows.alone.size() >= 9 * rows.weights.size();
  }

  Attempt fit(const Stage& stage, const Matrix& targets) {
    const Index count = targets.columns();
    const Eigen::RowVectorXd weights = mapped(rows_.weights.data(), 1, targets.rows());
    const Eigen::RowVectorXd roots = weights.cwiseSqrt();
    const std::vector<double> means = target_means(targets, rows_.weights);
    const double unit = target_unit(targets, means);
    const Mat<double> centered =
        (mapped(targets).rowwise() - mapped(means.data(), 1, count).row(0)).transpose();
    const DualSolution dual = solve(stage.part(0, 0.95), centered * roots.asDiagonal() / unit);

    // The last row gives the weighted mean of the features, which the intercept makes up for.
    Mat<float> coefficients(count + 1, weights.size());
    coefficients.topRows(count) = (dual.coefficients * roots.asDiagonal()).cast<float>();
    coefficients.row(count) = (weights / weights.sum()).cast<float>();
    const Mat<float> combined = features_.combine(stage.part(0.95, 1), coefficients);
    Attempt result{{scaling_}, targets};
    LinearModel& linear = result.fit.linear;
    linear.alpha = dual.alpha;
    linear.weights = Matrix(count, columns_);
    mapped(linear.weights) = unit * combined.topRows(count).cast<double>();
    for (Index k = 0; k < count; ++k)
      linear.intercepts.push_back(
          means[k] - mapped(linear.weights).row(k).dot(combined.row(count).cast<double>()));
    unstandardize(result.fit, features_.standardization());

    mapped(result.scores) -=
        unit * (dual.residuals * roots.cwiseInverse().asDiagonal()).transpose();
    keep_held_out(result.scores, result.fit);
    return result;
  }

 private:
  DualSolution solve(Stage stage, const Mat<double>& sides) {
    const double alpha_unit = rows_.alpha_unit(columns_);
    if (folds_) {
      const Index folded = folded_for_each_series * sides.cols();
      if (!dual_) dual_.emplace(features_.gram(stage.part(0, 0.3), folded), folded, rows_);
      DualSolution solution = dual_->best(stage.part(0.3, 0.6), alpha_unit, sides);
      const auto times_gram = std::bind_front(&ResidentFeatures::times_gram, &features_);
      if (dual_->refine(stage.part(0.6, 0.9), times_gram, solution)) return solution;
      folds_ = false;
      dual_.reset();
      stage = stage.part(0.9, 1);
    }
    if (!dual_) dual_.emplace(features_.gram(stage.part(0, 0.6), columns_), std::nullopt, rows_);
    return dual_->best(stage.part(0.6, 1), alpha_unit, sides);
  }

  const TrainingRows& rows_;
  std::size_t columns_;
  LinearModel scaling_;  ///< Only its means and scales.
  ResidentFeatures features_;
  bool folds_;
  std::optional<DualRidge> dual_;
};

}  // namespace

RidgeFit fit_rounded_ridge(const RunOptions& run, std::size_t columns, const RidgeProblem& problem,
                           const Producer& produce) {
  const TrainingRows rows(problem);
  RoundedRidge solver(run, columns, problem, rows, produce);
  return fit_despite_wild_targets({run, "ridge"}, problem, rows,
                                  std::bind_front(&RoundedRidge::fit, &solver));
}

std::uint64_t rounded_ridge_bytes(const RidgeProblem& problem, std::size_t columns) {
  const std::size_t targets = problem.targets.columns();
  return ResidentFeatures::bytes(problem.targets.rows(), columns, targets + 1) +
         DualRidge::bytes(problem) + sizeof(double) * columns * (targets + 2);
}

double rounded_ridge_cost(std::size_t rows, std::size_t columns, std::size_t targets) {
  const auto [whole, folded] = gram_costs(rows, columns, targets);
  const auto n = static_cast<double>(rows);
  return std::min(whole, folded) + n * n * (0.75 * n + 12 * static_cast<double>(targets));
}

}  // namespace shapejit::ridge
