#include "ridge/streamed_ridge.hpp"

#include <gmock/gmock.h>

#include "fits.hpp"
#include "ridge/davidson.hpp"
#include "ridge/stored_features.hpp"

namespace shapejit::ridge {
namespace {

constexpr std::size_t sample_size = 500;

struct StreamedFit {
  StreamedFit(const Matrix& features, const RidgeProblem& problem, unsigned threads = 1)
      : sampled(problem, sample_size) {
    const RunOptions run{.threads = threads};
    const Producer produce{
        [&](const Stage& stage, std::span<const std::size_t> rows, double* block) {
          produced += rows.size();
          rows_of(features).wide(stage, rows, block);
        }};
    StoredFeatures source({run, "transform"}, sample_size, features.columns(), {},
                          produce.of_some(sampled.sample.rows));
    fit = fit_streamed_ridge({run, "ridge"}, problem, produce, sampled, source,
                             SolverSizes::within(UINT64_MAX, sample_size, features.columns(),
                                                 problem.targets.columns(), 1));
  }

  SampledProblem sampled;
  std::size_t produced = 0;
  RidgeFit fit;
};

TEST(StreamedRidge, ReachesTheFitToAllSeriesInAFewPasses) {
  const Matrix features = test::feature_table(4000, 100, 4);
  for (const std::vector<double>& weights : {std::vector<double>{}, {1, 5, 0.2, 0}}) {
    const RidgeProblem problem = classification_problem(test::labels_in_turn(4000, 4), weights);
    const StreamedFit streamed(features, problem);
    const PlainRidge plain(features, streamed.sampled.sample.rows);
    const double least = squared_error(plain.scores(problem, streamed.fit.linear.alpha), problem);
    EXPECT_NEAR(squared_error(scores_of(streamed.fit.linear, features), problem), least,
                least / 100);
    EXPECT_LE(streamed.produced, sample_size + 5 * features.rows());
    EXPECT_TRUE(StreamedFit(features, problem, 3).fit.linear == streamed.fit.linear);

    // The sample alone would not do.
    std::vector<std::size_t> others;
    std::ranges::set_difference(rows_from(0, 4000), streamed.sampled.sample.rows,
                                std::back_inserter(others));
    EXPECT_GT(squared_error(plain.scores(problem, streamed.fit.linear.alpha / 8, others), problem),
              1.05 * least);
  }
}

TEST(StreamedRidge, NeedsTwoPassesOverManySeriesThatAreSortedByClass) {
  const Matrix in_turn = test::feature_table(12'000, 100, 2);
  Matrix features = in_turn;
  Labels labels = test::labels_in_turn(12'000, 2);
  for (std::size_t i = 0; i < 12'000; ++i) {
    labels.classes[i] = i / 6000;
    std::ranges::copy(in_turn.row(i % 6000 * 2 + i / 6000), features.row(i).begin());
  }
  const RidgeProblem problem = classification_problem(labels, {});
  const StreamedFit streamed(features, problem);
  const PlainRidge plain(features, streamed.sampled.sample.rows);
  const double least = squared_error(plain.scores(problem, streamed.fit.linear.alpha), problem);
  EXPECT_NEAR(squared_error(scores_of(streamed.fit.linear, features), problem), least, least / 200);
  EXPECT_EQ(streamed.produced, sample_size + 2 * features.rows());
}

TEST(StreamedRidge, HoldsOutWholeGroupsOfTheSample) {
  const Matrix features = test::feature_table(4000, 50, 2);
  RidgeProblem problem = classification_problem(test::labels_in_turn(4000, 2), {});
  for (std::size_t first = 0; first < 4000; first += 400)
    problem.hold_outs.sets.push_back({rows_from(first, 400), 400});
  const StreamedFit streamed(features, problem);
  std::map<std::size_t, double> by_group;
  for (std::size_t at = 0; const std::size_t row : streamed.fit.held_out_rows)
    by_group[row / 400] += streamed.fit.held_out_counts[at++];
  EXPECT_EQ(by_group.size(), 2U);
  for (const auto& [group, count] : by_group) EXPECT_NEAR(count, 400, 125);
}

TEST(StreamedRidge, PredictsTheMeanFromConstantFeatures) {
  const RidgeProblem problem = classification_problem(test::labels_in_turn(900, 3), {});
  const LinearModel linear = StreamedFit(Matrix(900, 6), problem).fit.linear;
  EXPECT_EQ(linear.weights, Matrix(3, 6));
  EXPECT_NEAR(linear.intercepts[0], -1.0 / 3, 1e-12);
}

TEST(StreamedRidge, FitsAConstantTargetBesideOneBeyondTheRangeOfFloat32) {
  const Matrix features = test::feature_table(1500, 20, 2);
  std::vector<double> targets;
  for (std::size_t i = 0; i < features.rows(); ++i)
    targets.insert(targets.end(), {7, i % 2 == 0 ? 1e80 : -1e80});
  const RidgeProblem problem = regression_problem(targets, 2);
  const StreamedFit streamed(features, problem);
  const Matrix scores = scores_of(streamed.fit.linear, features);
  EXPECT_NEAR(scores(0, 0), 7, 1e-9);
  const PlainRidge plain(features, streamed.sampled.sample.rows, problem.bound);
  const double least = squared_error(plain.scores(problem, streamed.fit.linear.alpha), problem);
  EXPECT_NEAR(squared_error(scores, problem), least, least / 50);
}

TEST(StreamedRidge, GivesUpAfterTheMostPasses) {
  const Matrix features = test::feature_table(1500, 50, 2);
  RidgeProblem problem = classification_problem(test::labels_in_turn(1500, 2), {});
  const SampledProblem sampled(problem, sample_size);
  problem.most_passes = 1;
  const RunOptions run{.threads = 1};
  const Producer produce = rows_of(features);
  StoredFeatures source({run, "transform"}, sample_size, 50, {},
                        produce.of_some(sampled.sample.rows));
  EXPECT_THROW(fit_streamed_ridge({run, "ridge"}, problem, produce, sampled, source,
                                  SolverSizes::within(UINT64_MAX, sample_size, 50, 1, 1)),
               NotConverged);
}

TEST(StreamedRidge, WithstandsWildTargetsOutsideTheSample) {
  const Matrix features = test::feature_table(4000, 50, 2);
  Random random(1);
  std::vector<double> targets(4000);
  for (std::size_t i = 0; i < targets.size(); ++i)
    targets[i] = (i % 2 == 0 ? 1 : -1) + random.uniform();
  const RidgeProblem clean = regression_problem(targets, 1);
  for (std::size_t i = 0; i < targets.size(); i += 201) targets[i] = 500;
  const auto error_of = [&](const RidgeProblem& problem) {
    return squared_error(scores_of(StreamedFit(features, problem).fit.linear, features), clean);
  };
  EXPECT_LT(error_of(regression_problem(targets, 1)), 1.05 * error_of(clean));
}

}  // namespace
}  // namespace shapejit::ridge
