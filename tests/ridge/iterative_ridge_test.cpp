#include "ridge/iterative_ridge.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "fits.hpp"
#include "ridge/scratch_file.hpp"
#include "ridge/stored_features.hpp"
#include "support/input_error.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit::ridge {
namespace {

/// The producer is a base, so that it is made first and outlives the features.
class CountedFeatures : private Producer, public StoredFeatures {
 public:
  CountedFeatures(const RunOptions& run, const Matrix& features, const StoragePlan& plan)
      : Producer(rows_of(features)),
        StoredFeatures({run, "transform"}, features.rows(), features.columns(), plan, *this) {}

  void normal_product(const Stage& stage, const PassRows& series, const PassDirections& directions,
                      Out<float> result) override {
    ++passes;
    StoredFeatures::normal_product(stage, series, directions, result);
  }

  int passes = 0;
};

SolverSizes ample_sizes(const Matrix& features, const RidgeProblem& problem) {
  return SolverSizes::within(UINT64_MAX, features.rows(), features.columns(),
                             problem.targets.columns(), 1);
}

/// The exact solution for the same alpha could remove no more than a small share of the squared
/// error.
void expect_solution(const Matrix& features, const RidgeProblem& problem,
                     const LinearModel& linear) {
  const Matrix found = scores_of(linear, features);
  const Matrix exact = PlainRidge(features, {}, problem.bound).scores(problem, linear.alpha);
  double distance = 0;
  double error = 0;
  for (std::size_t i = 0; i < found.values().size(); ++i) {
    const double weight = problem.row_weights[i / found.columns()];
    distance += weight * std::pow(found.values()[i] - exact.values()[i], 2);
    error += weight * std::pow(found.values()[i] - problem.targets.values()[i], 2);
  }
  EXPECT_LT(distance, 2e-3 * error);
}

TEST(IterativeRidge, ReachesTheSolutionInFewPasses) {
  const RunOptions run{.threads = 2};
  for (const std::vector<double>& weights : {std::vector<double>{}, {1, 5, 0.2, 0}}) {
    const Matrix features = test::feature_table(2500, 200, 4);
    const RidgeProblem problem = classification_problem(test::labels_in_turn(2500, 4), weights);
    CountedFeatures source(run, features, {});
    const RidgeFit fit =
        fit_iterative_ridge({run, "ridge"}, source, problem, ample_sizes(features, problem));
    expect_solution(features, problem, fit.linear);
    EXPECT_LE(source.passes, 15);
    EXPECT_EQ(fit.linear.weights(0, 1), 0);

    const LinearModel exact = exact_fit(features, problem).linear;
    EXPECT_LT(test::largest_difference(fit.linear.means, exact.means), 1e-9);
    EXPECT_LT(test::largest_difference(fit.linear.scales, exact.scales), 1e-9);
    EXPECT_LT(std::abs(std::log10(fit.linear.alpha / exact.alpha)), 1);
  }
}

// With more features than series, any trace of the held-out series in the fit would show.
TEST(IterativeRidge, HeldOutScoresAreThoseOfAFitWithoutThoseSeries) {
  const RunOptions run{.threads = 1};
  const Matrix features = test::feature_table(500, 1500, 2);
  RidgeProblem problem = classification_problem(test::labels_in_turn(500, 2), {});
  CountedFeatures source(run, features, {});
  const RidgeFit fit =
      fit_iterative_ridge({run, "ridge"}, source, problem, ample_sizes(features, problem));
  ASSERT_EQ(fit.held_out_rows.size(), 100U);

  for (const std::size_t row : fit.held_out_rows) problem.row_weights[row] = 0;
  const LinearModel without = exact_fit(features, problem).linear;
  double error = 0;
  double difference = 0;
  for (std::size_t at = 0; at < 100; ++at) {
    const std::size_t row = fit.held_out_rows[at];
    const double expected = test::linear_score(without, features.row(row), 0);
    error += std::pow(expected - problem.targets(row, 0), 2);
    difference += std::pow(expected - fit.held_out_scores(at, 0), 2);
  }
  EXPECT_LT(difference, 0.02 * error);
}

TEST(IterativeRidge, SolvesInGroupsAndRestartsWhenMemoryIsShort) {
  const RunOptions run{.threads = 2};
  const Matrix features = test::feature_table(1000, 300, 7);
  const RidgeProblem problem = classification_problem(test::labels_in_turn(1000, 7), {});
  CountedFeatures source(run, features, {});
  const SolverSizes sizes{.held_out = 50, .group = 3, .basis = 9};
  expect_solution(features, problem,
                  fit_iterative_ridge({run, "ridge"}, source, problem, sizes).linear);
}

TEST(IterativeRidge, TakesFeaturesAndTargetsBeyondTheRangeOfFloat32) {
  const RunOptions run{.threads = 1};
  Matrix features = test::feature_table(600, 20, 3);
  std::vector<double> targets;
  for (std::size_t i = 0; i < 600; ++i) {
    targets.push_back(1e80 * static_cast<double>(i % 3));
    features(i, 0) *= 1e90;
    features(i, 2) *= 1e-90;
    features(i, 3) += 1e9;
  }
  const RidgeProblem problem = regression_problem(targets);
  CountedFeatures source(run, features, {});
  expect_solution(
      features, problem,
      fit_iterative_ridge({run, "ridge"}, source, problem, ample_sizes(features, problem)).linear);
}

TEST(IterativeRidge, PredictsTheMeanFromConstantFeatures) {
  const RunOptions run{.threads = 1};
  const Matrix features(600, 6);
  const RidgeProblem problem = classification_problem(test::labels_in_turn(600, 3), {});
  CountedFeatures source(run, features, {});
  const LinearModel linear =
      fit_iterative_ridge({run, "ridge"}, source, problem, ample_sizes(features, problem)).linear;
  EXPECT_EQ(linear.weights, Matrix(3, 6));
  EXPECT_NEAR(linear.intercepts[0], -1.0 / 3, 1e-12);
}

TEST(IterativeRidge, ReachesTheSolutionFromPairedRowsOfClassesThatTakeTurns) {
  const RunOptions run{.threads = 2};
  const Matrix features = test::feature_table(4101, 60, 2);
  const RidgeProblem problem = classification_problem(test::labels_in_turn(4101, 2), {});
  CountedFeatures source(run, features, {.packing = Packing::paired});
  const LinearModel linear =
      fit_iterative_ridge({run, "ridge"}, source, problem, ample_sizes(features, problem)).linear;
  const LinearModel exact = exact_fit(features, problem).linear;
  for (std::size_t j = 0; j < features.columns(); ++j)
    EXPECT_NEAR(linear.means[j], exact.means[j], 0.05 * exact.scales[j]);
  EXPECT_NEAR(squared_error(scores_of(linear, features), problem) /
                  squared_error(scores_of(exact, features), problem),
              1, 0.01);
}

TEST(IterativeRidge, DoesNotPairRowsThatAFewFarSeriesSqueezeTogether) {
  const RunOptions run{.threads = 1};
  Matrix features = test::feature_table(4000, 60, 2);
  for (const std::size_t i : {10, 11}) mapped(features).row(static_cast<Index>(i)) *= 3000;
  const RidgeProblem problem = classification_problem(test::labels_in_turn(4000, 2), {});
  const auto error_with = [&](Packing packing) {
    CountedFeatures source(run, features, {.packing = packing});
    const RidgeFit fit =
        fit_iterative_ridge({run, "ridge"}, source, problem, ample_sizes(features, problem));
    return squared_error(scores_of(fit.linear, features), problem);
  };
  EXPECT_LT(error_with(Packing::paired), 1.02 * error_with(Packing::plain));
}

TEST(IterativeRidge, SeesALoneSeriesInFeaturesThatAreOtherwiseConstant) {
  const RunOptions run{.threads = 1};
  for (const Index lone : {100, 101}) {
    Matrix features(600, 6);
    mapped(features).row(lone).setOnes();
    const RidgeProblem problem = classification_problem(test::labels_in_turn(600, 2), {});
    CountedFeatures source(run, features, {.packing = Packing::paired});
    const RidgeFit fit =
        fit_iterative_ridge({run, "ridge"}, source, problem, ample_sizes(features, problem));
    EXPECT_NE(fit.linear.weights(0, 0), 0);
  }
}

TEST(IterativeRidge, GivesTheSameBitsFromAScratchFileAndAtAnyThreadCount) {
  const test::TemporaryDirectory scratch;
  const Matrix features = test::feature_table(9000, 40, 3);
  const RidgeProblem problem = classification_problem(test::labels_in_turn(9000, 3), {});
  const auto fit = [&](unsigned threads, const StoragePlan& plan) {
    test::ProgressLog log;
    RunOptions run = log.options(threads);
    run.scratch_directory = scratch.path();
    CountedFeatures source(run, features, plan);
    EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
    LinearModel linear = fit_iterative_ridge({run, "ridge"}, source, problem, {300, 3, 96}).linear;
    log.expect_one_run_to_the_end("transform");
    log.expect_one_run_to_the_end("ridge");
    return linear;
  };
  for (const Packing packing : {Packing::plain, Packing::paired}) {
    const LinearModel expected = fit(1, {.packing = packing});
    EXPECT_TRUE(
        fit(3,
            {.resident_blocks = 2, .lanes = 3, .spare_memory = UINT64_MAX, .packing = packing}) ==
        expected);
    EXPECT_TRUE(
        fit(2,
            {.resident_blocks = 0, .lanes = 1, .spare_memory = UINT64_MAX, .packing = packing}) ==
        expected);
  }
}

TEST(ScratchFile, LeavesNothingWhenTheProcessIsKilled) {
  const test::TemporaryDirectory scratch;
  const pid_t child = fork();
  if (child == 0) {
    ScratchFile file({.scratch_directory = scratch.path()}, 1 << 20, UINT64_MAX);
    file.write(0, std::as_bytes(std::span("features")));
    raise(SIGKILL);
  }
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

TEST(ScratchFile, RefusesAFolderThatCannotHoldIt) {
  const test::TemporaryDirectory scratch;
  EXPECT_INPUT_ERROR(ScratchFile({.scratch_directory = scratch.path() / "none"}, 3 << 20, 0),
                     "needs 3.0 MiB of scratch space");
  EXPECT_INPUT_ERROR(ScratchFile({.scratch_directory = scratch.path()}, 1ULL << 60, UINT64_MAX),
                     "No space left");
  EXPECT_INPUT_ERROR(ScratchFile({.scratch_directory = "/dev/shm"}, 1 << 20, 0), "lies in memory");
}

}  // namespace
}  // namespace shapejit::ridge
