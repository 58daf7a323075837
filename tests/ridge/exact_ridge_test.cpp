#include "ridge/exact_ridge.hpp"

#include "fits.hpp"

namespace shapejit::ridge {
namespace {

using test::feature_table;
using test::labels_in_turn;

TEST(ExactRidge, GivesTheSolutionAndTheScoresOfFitsWithoutEachSeries) {
  struct Case {
    std::size_t rows;
    std::size_t columns;
    std::size_t classes;
    std::vector<double> class_weights;
  };
  const Case cases[] = {{20, 300, 2, {}},
                        {150, 400, 3, {1, 0.25, 4}},
                        {60, 60, 3, {}},
                        {300, 20, 2, {3, 0.5}},
                        {400, 150, 5, {}}};
  for (const auto& [rows, columns, classes, class_weights] : cases) {
    SCOPED_TRACE(testing::Message() << rows << " x " << columns);
    const Matrix features = feature_table(rows, columns, classes);
    const RidgeProblem problem =
        classification_problem(labels_in_turn(rows, classes), class_weights);
    const RidgeFit fit = exact_fit(features, problem);
    const PlainRidge plain(features);
    EXPECT_LT(test::largest_difference(scores_of(fit.linear, features).values(),
                                       plain.scores(problem, fit.linear.alpha).values()),
              1e-8);
    EXPECT_EQ(fit.linear.weights(0, 1), 0);
    EXPECT_EQ(fit.linear.scales[1], 1);
    ASSERT_EQ(fit.held_out_rows.size(), rows);
    for (std::size_t i = 0; i < rows; i += rows / 3) {
      EXPECT_LT(test::largest_difference(fit.held_out_scores.row(i),
                                         plain.scores(problem, fit.linear.alpha, {&i, 1}).row(i)),
                1e-7);
    }
  }
}

TEST(ExactRidge, ChoosesTheAlphaWithTheLeastHeldOutError) {
  const Matrix features = feature_table(40, 25, 2);
  const RidgeProblem problem = classification_problem(labels_in_turn(40, 2), {});
  const PlainRidge plain(features);
  const auto error_at = [&](double alpha) {
    double error = 0;
    for (std::size_t i = 0; i < 40; ++i)
      error += std::pow(plain.scores(problem, alpha, {&i, 1})(i, 0) - problem.targets(i, 0), 2);
    return error;
  };
  const double alpha = exact_fit(features, problem).linear.alpha;
  EXPECT_LT(error_at(alpha),
            std::min(error_at(alpha * std::sqrt(8)), error_at(alpha / std::sqrt(8))));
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
    apply_softmax(both, fit_temperature(both, classes, weights, 1));
    return both(0, 1);
  };
  EXPECT_NEAR(confidence(0), 0.99, 1e-4);
  EXPECT_NEAR(confidence(20), 0.79, 1e-4);
  // Scores that are worse than chance still keep their order.
  EXPECT_THAT(confidence(90), testing::AllOf(testing::Gt(0.5), testing::Lt(0.51)));
}

}  // namespace
}  // namespace shapejit::ridge
