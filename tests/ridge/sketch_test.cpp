#include "sketch/sketch.hpp"

#include <numeric>

#include "fits.hpp"

namespace shapejit::ridge {
namespace {

/// A ridge on the first rows of a table, which then takes in others.
class Sketched {
 public:
  Sketched(std::size_t rows, std::size_t columns, std::size_t first_rows)
      : table(test::feature_table(rows, columns, 3)),
        problem(classification_problem(test::labels_in_turn(rows, 3), {{1, 2, 0.5}})),
        first(first_rows) {
    std::iota(first.begin(), first.end(), 0U);
    const Matrix features = part_of(table, 0, first_rows);
    fit = exact_fit(features, part(0, first_rows));
    sketch = sketch::summarize(stage_, budget_, fit, part(0, first_rows), rows_of(features));
  }

  void take_in(std::size_t begin, std::size_t end, HoldOuts hold_outs = {}) {
    RidgeProblem more = part(begin, end);
    more.hold_outs = std::move(hold_outs);
    sketch::update(stage_, budget_, more, rows_of(part_of(table, begin, end)), fit, sketch);
  }

  Matrix table;
  RidgeProblem problem;
  std::vector<std::size_t> first;
  RidgeFit fit;
  sketch::Sketch sketch;

 private:
  static Matrix part_of(const Matrix& all, std::size_t begin, std::size_t end) {
    Matrix some(end - begin, all.columns());
    std::copy_n(all.row(begin).begin(), some.values().size(), some.values().begin());
    return some;
  }

  RidgeProblem part(std::size_t begin, std::size_t end) const {
    const auto weights = std::span(problem.row_weights).subspan(begin, end - begin);
    return {part_of(problem.targets, begin, end), {weights.begin(), weights.end()}};
  }

  RunOptions run_{.threads = 1};
  Stage stage_{run_, "update"};
  MemoryBudget budget_{run_, {}};
};

TEST(Sketch, WithEveryDirectionUpdatesGiveTheRidgeOfAllRows) {
  Sketched ridge(380, 12, 70);
  const Matrix expected =
      PlainRidge(ridge.table, ridge.first).scores(ridge.problem, ridge.fit.linear.alpha);
  EXPECT_GT(test::largest_difference(scores_of(ridge.fit.linear, ridge.table).values(),
                                     expected.values()),
            0.1);
  ridge.take_in(70, 71);
  ridge.take_in(71, 100);
  ridge.take_in(100, 380);
  EXPECT_LT(test::largest_difference(scores_of(ridge.fit.linear, ridge.table).values(),
                                     expected.values()),
            1e-3);
}

TEST(Sketch, HeldOutScoresAreThoseOfFitsWithoutTheirRows) {
  Sketched ridge(80, 12, 70);
  ridge.take_in(70, 80, {.sets = {{{1, 2, 3}, 2}}, .unscored = {0}});
  ASSERT_THAT(ridge.fit.held_out_rows, testing::ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
  const PlainRidge plain(ridge.table, ridge.first);
  const auto error_of = [&](std::size_t row, const std::vector<std::size_t>& without) {
    return test::largest_difference(
        ridge.fit.held_out_scores.row(row - 71),
        plain.scores(ridge.problem, ridge.fit.linear.alpha, without).row(row));
  };
  EXPECT_LT(error_of(72, {71, 72, 73}), 1e-3);
  EXPECT_LT(error_of(73, {73}), 1e-3);
  EXPECT_GT(error_of(73, {}), 1e-2);
}

TEST(Sketch, WithFewerDirectionsItIsBoundedAndStaysNear) {
  Sketched ridge(300, 150, 100);
  const Matrix expected =
      PlainRidge(ridge.table, ridge.first).scores(ridge.problem, ridge.fit.linear.alpha);
  const auto distance = [&] {
    const Matrix found = scores_of(ridge.fit.linear, ridge.table);
    return relative_distance(mapped(found), mapped(expected));
  };
  const double before = distance();
  ridge.take_in(100, 200);
  ridge.take_in(200, 300);
  EXPECT_LT(distance(), before / 2);
  EXPECT_EQ(ridge.sketch.levels.size(), (64 + 3) * 150U);
}

}  // namespace
}  // namespace shapejit::ridge
