#include "ridge/exact_ridge.hpp"

#include "fits.hpp"

namespace shapejit::ridge {
namespace {

using test::feature_table;
using test::labels_in_turn;

/// What scikit-learn 1.8 gives on feature_table() with StandardScaler and RidgeClassifierCV: alpha,
/// and for the last output its intercept and its first and last weight.
struct Oracle {
  std::size_t rows;
  std::size_t columns;
  std::size_t classes;
  std::vector<double> class_weights;
  double alpha;
  double intercept;
  double first_weight;
  double last_weight;
};

TEST(ExactRidge, MatchesScikitLearn) {
  const Oracle oracles[] = {
      {20, 300, 2, {}, 0.0001, -0.0000000000, -0.0098792258, 0.0228208059},
      {150, 400, 4, {}, 11.2883789168, -0.5066666667, -0.0229921562, 0.0412963548},
      {150, 400, 3, {1, 0.25, 4}, 29.7635144163, -0.2932259477, -0.0082587550, -0.0328134220},
      {60, 60, 3, {}, 4.28133239872, -0.3333333333, -0.1184188782, 0.1108399938},
      {300, 20, 2, {3, 0.5}, 11.2883789168, -0.2157667676, -0.2137539769, 0.2359011327},
      {400, 150, 5, {}, 29.7635144163, -0.6000000000, -0.0173162516, 0.1477106649},
  };
  for (const Oracle& oracle : oracles) {
    SCOPED_TRACE(testing::Message() << oracle.rows << " x " << oracle.columns);
    const LinearModel linear =
        exact_fit(feature_table(oracle.rows, oracle.columns, oracle.classes),
                  classification_problem(labels_in_turn(oracle.rows, oracle.classes),
                                         oracle.class_weights))
            .linear;
    const auto weights = linear.weights.row(linear.weights.rows() - 1);
    EXPECT_NEAR(linear.alpha, oracle.alpha, 1e-9);
    EXPECT_NEAR(linear.intercepts.back(), oracle.intercept, 1e-9);
    EXPECT_NEAR(weights.front(), oracle.first_weight, 1e-9);
    EXPECT_NEAR(weights.back(), oracle.last_weight, 1e-9);
    EXPECT_EQ(weights[1], 0);
    EXPECT_EQ(linear.scales[1], 1);
  }
}

TEST(ExactRidge, HeldOutScoresAreThoseOfFitsWithoutTheSeries) {
  for (const auto& [rows, columns] : {std::pair{30, 90}, {150, 12}}) {
    const Matrix features = feature_table(rows, columns, 2);
    RidgeProblem problem = classification_problem(labels_in_turn(rows, 2), std::vector{1.0, 2.5});
    const RidgeFit fit = exact_fit(features, problem);
    ASSERT_EQ(fit.held_out_rows.size(), features.rows());

    int compared = 0;
    for (std::size_t i = 0; i < 10; ++i) {
      RidgeProblem without = problem;
      without.row_weights[i] = 0;
      const RidgeFit other = exact_fit(features, without);
      EXPECT_EQ(other.held_out_rows.size(), features.rows() - 1);
      if (other.linear.alpha != fit.linear.alpha) continue;
      EXPECT_NEAR(fit.held_out_scores(i, 0), test::linear_score(other.linear, features.row(i), 0),
                  1e-9);
      ++compared;
    }
    EXPECT_GE(compared, 3);
  }
}

TEST(ExactRidge, GivesTheSameBitsAtAnyThreadCount) {
  for (const auto& [rows, columns] : {std::pair{560, 4200}, {4200, 530}}) {
    const Matrix features = feature_table(rows, columns, 3);
    const RidgeProblem problem = classification_problem(labels_in_turn(rows, 3), {});
    const RidgeFit alone = exact_fit(features, problem, 1);
    const RidgeFit shared = exact_fit(features, problem, 7);
    EXPECT_TRUE(alone.linear == shared.linear);
    EXPECT_TRUE(alone.held_out_scores == shared.held_out_scores);
  }
}

TEST(ExactRidge, DoesNotDependOnTheUnitOfAFeature) {
  const Matrix features = feature_table(20, 30, 3);
  const RidgeProblem problem = classification_problem(labels_in_turn(20, 3), {});
  const Matrix expected = exact_fit(features, problem).linear.weights;
  for (const auto& [factor, offset] : {std::pair{1e-90, 0.0}, {1e90, 0.0}, {1.0, 1e9}}) {
    Matrix changed = features;
    for (double& value : changed.values()) value = value * factor + offset;
    EXPECT_LT(test::largest_difference(exact_fit(changed, problem).linear.weights.values(),
                                       expected.values()),
              1e-6);
  }
}

TEST(ExactRidge, PredictsTheMeanFromConstantFeaturesOrASingleSeries) {
  const RidgeFit flat = exact_fit(Matrix(3, 5), regression_problem(std::vector{1.0, 2.0, 6.0}));
  EXPECT_EQ(flat.linear.weights, Matrix(1, 5));
  EXPECT_EQ(flat.linear.intercepts[0], 3);
  EXPECT_NEAR(flat.held_out_scores(2, 0), 1.5, 1e-9);

  const RidgeFit single = exact_fit(feature_table(1, 5, 2), regression_problem(std::vector{7.0}));
  EXPECT_EQ(single.linear.weights, Matrix(1, 5));
  EXPECT_EQ(single.linear.intercepts[0], 7);
}

TEST(ExactRidge, ReportsProgressAndCanBeCancelledAtEachReport) {
  const Matrix features = feature_table(140, 200, 3);
  const RidgeProblem problem = classification_problem(labels_in_turn(140, 3), {});
  const auto fit = [&](const RunOptions& run) {
    Matrix copy = features;
    fit_exact_ridge({run, "ridge"}, mapped(copy), problem);
  };
  test::ProgressLog log;
  fit(log.options(1));
  log.expect_one_run_to_the_end("ridge");

  for (int reports = 0; reports < 40; ++reports) {
    int left = reports;
    EXPECT_THROW(fit({.threads = 2,
                      .on_progress =
                          [&](const Progress&) {
                            if (left-- == 0) throw std::range_error("stop");
                          }}),
                 std::range_error);
  }
}

TEST(Temperature, MakesConfidenceEqualAccuracy) {
  Matrix scores(98, 1);
  std::ranges::fill(scores.values(), 0.5);
  const std::vector<double> weights(98, 1);
  const auto confidence = [&](std::size_t wrong) {
    std::vector<std::uint32_t> classes(98, 1);
    std::fill_n(classes.begin(), wrong, 0);
    Matrix both = class_scores(scores);
    apply_softmax(both, fit_temperature(both, classes, weights));
    return both(0, 1);
  };
  EXPECT_NEAR(confidence(0), 0.99, 1e-4);
  EXPECT_NEAR(confidence(20), 0.79, 1e-4);
  // Scores that are worse than chance still keep their order.
  EXPECT_THAT(confidence(90), testing::AllOf(testing::Gt(0.5), testing::Lt(0.51)));
}

}  // namespace
}  // namespace shapejit::ridge
