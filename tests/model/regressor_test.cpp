#include "shapejit/regressor.hpp"

#include "support/input_error.hpp"
#include "support/problems.hpp"

namespace shapejit {
namespace {

TEST(Regressor, LearnsThePeriodOfAWaveAndExplainsIt) {
  const test::Waves train({.count = 60, .classes = 4});
  const test::Waves fresh({.classes = 4, .seed = 2});
  const Engine engine = test::engine_with();
  const auto regressor =
      Regressor::fit(engine, train.series(), train.periods, {.max_shapelets = 300});
  const std::vector<double> predicted = regressor.predict(engine, fresh.series());
  // Neighbouring periods are 3 apart.
  EXPECT_LT(test::largest_difference(predicted, fresh.periods), 1.5);

  const Explanation explanation = regressor.explain(engine, fresh.series()[3]);
  EXPECT_EQ(explanation.class_index, std::nullopt);
  EXPECT_EQ(explanation.score, predicted[3]);
  test::expect_parts_to_add_up(explanation);
}

TEST(Regressor, RefusesBadTargets) {
  const test::Waves waves({.count = 3});
  const auto fit = [&](const std::vector<double>& targets) {
    Regressor::fit(test::engine_with(), waves.series(), targets);
  };
  EXPECT_INPUT_ERROR(fit({1, 2}), "2 targets for 3 series");
  EXPECT_INPUT_ERROR(fit({1, NAN, 2}), "target of series 1 is nan");
  EXPECT_INPUT_ERROR(fit({1, 2, 1e200}), "target of series 2 is 1e+200");
}

}  // namespace
}  // namespace shapejit
