#include "ridge/rounded_ridge.hpp"

#include "fits.hpp"
#include "linalg/factorizations.hpp"
#include "ridge/dual_ridge.hpp"
#include "ridge/resident_features.hpp"

namespace shapejit::ridge {
namespace {

RidgeFit rounded_fit(const Matrix& features, const RidgeProblem& problem, unsigned threads) {
  return fit_rounded_ridge({.threads = threads}, features.columns(), problem, rows_of(features));
}

TEST(RoundedRidge, AgreesWithTheExactSolverAtAnyThreadCount) {
  for (const std::size_t rows : {40, 170}) {
    for (const std::vector<double>& weights : {std::vector<double>{}, {1, 5, 0}}) {
      Matrix features = test::feature_table(rows, 2'100, 6);
      mapped(features).col(7) *= 1e100;
      mapped(features).col(8).array() += 1e9;
      const RidgeProblem problem = classification_problem(test::labels_in_turn(rows, 3), weights);
      const RidgeFit fit = rounded_fit(features, problem, 1);
      const RidgeFit exact = exact_fit(features, problem);
      ASSERT_EQ(fit.held_out_rows, exact.held_out_rows);
      EXPECT_LT(relative_distance(mapped(fit.linear.weights), mapped(exact.linear.weights)), 5e-3);
      EXPECT_LT(relative_distance(mapped(fit.held_out_scores), mapped(exact.held_out_scores)),
                5e-3);
      EXPECT_LT(test::largest_difference(fit.linear.intercepts, exact.linear.intercepts), 1e-3);
      EXPECT_EQ(fit.linear.weights, rounded_fit(features, problem, 3).linear.weights);
    }
  }
}

class FoldedRidge : public testing::Test {
 protected:
  static constexpr Index rows = 120;
  static constexpr Index columns = 2'500;

  FoldedRidge() {
    for (Index i = 0; i < rows; ++i) roots[i] = std::sqrt(training.weights[i]);
    const std::vector<double> means = target_means(problem.targets, training.weights);
    sides = (mapped(problem.targets).rowwise() - mapped(means.data(), 1, 3).row(0)).transpose() *
            roots.asDiagonal();
  }

  const RunOptions run{.threads = 2};
  const Stage stage{run, "ridge"};
  const Matrix table = test::feature_table(rows, columns, 3);
  const RidgeProblem problem =
      classification_problem(test::labels_in_turn(rows, 3), std::array{1.0, 2.0, 0.5});
  const TrainingRows training{problem};
  LinearModel linear;
  const ResidentFeatures features{stage, columns, problem, rows_of(table), linear};
  Eigen::RowVectorXd roots{rows};
  Mat<double> sides;
};

TEST_F(FoldedRidge, RefiningReachesTheTrueSolutionAndItsLeaveOneOutErrors) {
  DualRidge estimate(features.gram(stage, 4 * rows), 4 * rows, training);
  DualSolution solution = estimate.best(stage, columns, sides);
  int passes = 0;
  const auto times_gram = [&](const Stage& part, const In<float>& coefficients) {
    ++passes;
    return features.times_gram(part, coefficients);
  };
  const Mat<double> unrefined = solution.coefficients;
  ASSERT_TRUE(estimate.refine(stage, times_gram, solution));
  EXPECT_LE(passes, 10);

  Mat<double> system = features.gram(stage, columns).selfadjointView<Eigen::Upper>();
  const Eigen::RowVectorXd direction = roots.normalized();
  const Mat<double> centering =
      Mat<double>::Identity(rows, rows) - direction.transpose() * direction;
  system = roots.asDiagonal() * system * roots.asDiagonal();
  system = Mat<double>(centering.lazyProduct(system)).lazyProduct(centering).eval();
  system.diagonal().array() += solution.alpha;
  Mat<double> inverse = centering;
  ASSERT_TRUE(solve_positive_definite(system, inverse));
  const Mat<double> expected = sides.lazyProduct(inverse);
  EXPECT_LT(relative_distance(solution.coefficients, expected), 0.05);
  EXPECT_GT(relative_distance(unrefined, expected), 0.2);
  EXPECT_NEAR(solution.denominators.sum() / inverse.trace(), 1, 0.06);
}

TEST_F(FoldedRidge, RefiningGivesUpOnAnEstimateThatMisleads) {
  DualRidge estimate(features.gram(stage, 4 * rows), 4 * rows, training);
  DualSolution solution = estimate.best(stage, columns, sides);
  const Eigen::RowVectorXd unforeseen = Eigen::RowVectorXd::LinSpaced(rows, 0, 40).array().exp();
  const auto times_gram = [&](const Stage&, const In<float>& coefficients) -> Mat<double> {
    return coefficients.cast<double>() * unforeseen.asDiagonal();
  };
  EXPECT_FALSE(estimate.refine(stage, times_gram, solution));
}

}  // namespace
}  // namespace shapejit::ridge
