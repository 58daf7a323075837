// What holds for every solver.
#include <numeric>

#include "fits.hpp"
#include "ridge/alpha_search.hpp"
#include "ridge/rounded_ridge.hpp"
#include "ridge/trials.hpp"

namespace shapejit::ridge {
namespace {

struct Setting {
  const char* name;
  Solver solver;  ///< Automatic stands for the rounded one.
  std::size_t rows;
  std::size_t columns;
  double tolerance;
};

void PrintTo(const Setting& setting, std::ostream* out) {
  *out << setting.name;
}

double normal(Random& random) {
  return 2 * (random.uniform() + random.uniform() + random.uniform()) - 3;
}

class EverySolver : public testing::TestWithParam<Setting> {
 protected:
  RidgeFit fit(const Matrix& table, RidgeProblem own, unsigned threads = 1) const {
    const RunOptions run{.threads = threads};
    own.solver = GetParam().solver;
    if (own.solver == Solver::automatic)
      return fit_rounded_ridge(run, table.columns(), own, rows_of(table));
    return fit_ridge(run, {run, {}}, table.columns(), own, rows_of(table));
  }

  /// Each series `order[i]` of the fixture as series i.
  std::pair<Matrix, RidgeProblem> rearranged(const std::vector<std::size_t>& order) const {
    std::pair<Matrix, RidgeProblem> result{Matrix(order.size(), features.columns()),
                                           {Matrix(order.size(), 3)}};
    for (std::size_t i = 0; i < order.size(); ++i) {
      std::ranges::copy(features.row(order[i]), result.first.row(i).begin());
      std::ranges::copy(problem.targets.row(order[i]), result.second.targets.row(i).begin());
      result.second.row_weights.push_back(problem.row_weights[order[i]]);
    }
    return result;
  }

  void expect_same_model(const LinearModel& found, const LinearModel& expected) const {
    const Matrix scores = scores_of(found, features);
    const Matrix wanted = scores_of(expected, features);
    // The iterative solver holds out a sample, which another order changes.
    EXPECT_LT(relative_distance(mapped(scores), mapped(wanted)),
              GetParam().solver == Solver::iterative ? 0.15 : GetParam().tolerance);
  }

  const std::size_t rows = GetParam().rows;
  const Matrix features = test::feature_table(rows, GetParam().columns, 3);
  RidgeProblem problem =
      classification_problem(test::labels_in_turn(rows, 3), std::array{1.0, 2.0, 0.5});
};

TEST_P(EverySolver, HeldOutScoresAreThoseOfFitsWithoutTheirSets) {
  // Five stretches of unequal sizes, each with the next three series. The last five are unscored.
  const std::array ends{rows / 20, rows / 5, rows / 2, 3 * rows / 4, rows - 5};
  for (std::size_t first = 0; const std::size_t end : ends) {
    HoldOut& set =
        problem.hold_outs.sets.emplace_back(std::vector<std::size_t>(end + 3 - first), end - first);
    std::iota(set.rows.begin(), set.rows.end(), std::exchange(first, end));
  }
  for (std::size_t i = rows - 5; i < rows; ++i) problem.hold_outs.unscored.push_back(i);
  problem.hold_outs.independent_share = 5 / static_cast<double>(rows);
  problem.row_weights[1] = 0;
  const RidgeFit found = fit(features, problem);
  ASSERT_EQ(found.held_out_rows.size(), rows - 6);

  const PlainRidge plain(features);
  Matrix expected = found.held_out_scores;
  for (const HoldOut& set : problem.hold_outs.sets) {
    const Matrix without = plain.scores(problem, found.linear.alpha, set.rows);
    for (std::size_t at = 0; const std::size_t i : found.held_out_rows) {
      if (i >= set.rows[0] && i < set.rows[set.scored])
        std::ranges::copy(without.row(i), expected.row(at).begin());
      ++at;
    }
  }
  EXPECT_LT(relative_distance(mapped(found.held_out_scores), mapped(expected)),
            GetParam().tolerance);
  const Matrix scores = scores_of(found.linear, features);
  const Matrix whole = plain.scores(problem, found.linear.alpha);
  EXPECT_LT(relative_distance(mapped(scores), mapped(whole)), GetParam().tolerance);

  const RidgeFit shared = fit(features, problem, 3);
  EXPECT_TRUE(shared.linear == found.linear && shared.held_out_scores == found.held_out_scores);
}

TEST_P(EverySolver, OnlyTheRatiosOfTheWeightsMatter) {
  const RidgeFit expected = fit(features, problem);
  for (const double factor : {0x1p-900, 0x1p13, 0x1p70}) {
    RidgeProblem scaled = problem;
    for (double& weight : scaled.row_weights) weight *= factor;
    const RidgeFit found = fit(features, scaled);
    EXPECT_TRUE(found.linear.weights == expected.linear.weights);
    EXPECT_TRUE(found.held_out_scores == expected.held_out_scores);
    EXPECT_EQ(found.linear.alpha, factor * expected.linear.alpha);
  }
}

TEST_P(EverySolver, OrderAndCopiesChangeNothing) {
  const LinearModel expected = fit(features, problem).linear;
  for (const std::size_t copies : {1, 2}) {
    std::vector<std::size_t> order(copies * rows);
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i % rows;
    Random(copies).sample_to_front(std::span(order), order.size());
    auto [table, own] = rearranged(order);
    if (copies > 1) own.hold_outs = {std::vector<HoldOut>(rows, {{}, copies}), {}, 0.5, 0.5};
    for (std::size_t i = 0; copies > 1 && i < order.size(); ++i)
      own.hold_outs.sets[order[i]].rows.push_back(i);
    expect_same_model(fit(table, own).linear, expected);
  }
}

TEST_P(EverySolver, WildTargetsCostLittle) {
  Random random(5);
  std::vector<double> truth(rows);
  std::vector<double> targets(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    truth[i] = static_cast<double>(i % 3);
    targets[i] = truth[i] + 0.3 * normal(random);
  }
  const auto error_with = [&](const std::vector<double>& own) {
    const Matrix scores = scores_of(fit(features, regression_problem(own)).linear, features);
    return (mapped(scores) - mapped(truth.data(), rows, 1)).norm() / std::sqrt(rows);
  };
  const double clean = error_with(targets);
  for (const double wild : {40.0, -9999.0, 3e38}) {
    targets[7] = wild;
    targets[20] = wild / 2;
    EXPECT_LT(error_with(targets), clean + 0.1) << wild;
  }
}

INSTANTIATE_TEST_SUITE_P(
    , EverySolver,
    testing::Values(Setting{"ExactDual", Solver::exact, 90, 200, 1e-6},
                    Setting{"ExactPrimal", Solver::exact, 300, 60, 1e-6},
                    Setting{"RoundedInFloat64", Solver::automatic, 75, 200, 5e-3},
                    Setting{"RoundedInFloat32", Solver::automatic, 180, 400, 5e-3},
                    Setting{"Iterative", Solver::iterative, 600, 150, 0.04}),
    testing::PrintToStringParamName());

TEST(AlphaSearch, GoesOnWhileTheBestIsAtAnEnd) {
  for (const Rungs rungs : {many_rungs, few_rungs}) {
    for (const int best : {-30, -2, 0, 4, 24}) {
      const double found = search_alpha(7, rungs, [&](std::span<const double> alphas) {
        std::vector<double> errors;
        for (const double alpha : alphas)
          errors.push_back(1 + std::abs(std::log(alpha / alpha_at(7, best))));
        return errors;
      });
      EXPECT_EQ(found, alpha_at(7, best));
    }
  }
}

TEST(AlphaSearch, ClimbsToWhereThereAreSolutionsOrFails) {
  const auto solvable_from = [](double least) {
    return search_alpha(1, few_rungs, [&](std::span<const double> alphas) {
      std::vector<double> errors;
      for (const double alpha : alphas) errors.push_back(alpha < least ? INFINITY : alpha);
      return errors;
    });
  };
  EXPECT_EQ(solvable_from(500), 512);
  EXPECT_THROW(solvable_from(INFINITY), Error);
}

TEST(Trials, RareHeavyClassesAreAllHeldOutButNeverAtOnce) {
  constexpr std::size_t count = 6000;
  Labels labels = test::labels_in_turn(count, 2);
  labels.names.emplace_back("rare");
  labels.classes[10] = labels.classes[4000] = 2;
  EXPECT_EQ(trial_count(classification_problem(labels, {})), 1U);
  const RidgeProblem problem = classification_problem(labels, std::array{1.0, 1.0, 1500.0});
  const Trials trials = plan_trials(problem, TrainingRows(problem), trial_count(problem), 500, 300);
  ASSERT_EQ(trials.scored.size(), 5U);
  EXPECT_EQ(trials.omitted[10] & trials.omitted[4000], 0);

  std::vector<std::size_t> scored;
  double represented = 0;
  for (const RowSample& sample : trials.scored) {
    scored.insert(scored.end(), sample.rows.begin(), sample.rows.end());
    represented += std::reduce(sample.counts.begin(), sample.counts.end());
  }
  EXPECT_EQ(scored.size(), 500U);
  EXPECT_NEAR(represented, count, 15);
  EXPECT_THAT(scored, testing::IsSupersetOf({10, 4000}));
  EXPECT_THAT(trials.sample.rows, testing::IsSupersetOf({10, 4000}));
}

TEST(FitRidge, GoesOnByAnotherWayOrFailsIfTheIterativeSolverDoesNotConverge) {
  const Matrix features = test::feature_table(4000, 1000, 2);
  RidgeProblem problem = classification_problem(test::labels_in_turn(4000, 2), {});
  problem.most_passes = 1;
  const RunOptions run{.threads = 2, .on_warning = [](const Warning&) { ADD_FAILURE(); }};
  std::size_t produced = 0;
  const Producer produce{[&](const Stage& stage, std::span<const std::size_t> rows, double* block) {
    produced += rows.size();
    rows_of(features).wide(stage, rows, block);
  }};
  EXPECT_TRUE(fit_ridge(run, {run, {}}, 1000, problem, produce).linear ==
              exact_fit(features, problem).linear);
  EXPECT_EQ(produced, 8000U);
  problem.solver = Solver::iterative;
  EXPECT_THAT([&] { fit_ridge(run, {run, {}}, 1000, problem, produce); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("has not converged")));
}

}  // namespace
}  // namespace shapejit::ridge
