#include "model/rounded_weights.hpp"

#include "model/parts.hpp"
#include "model/typicality.hpp"
#include "shapejit/error.hpp"
#include "shapejit/pooled.hpp"
#include "support/problems.hpp"
#include "support/random_series.hpp"

namespace shapejit::model {
namespace {

TEST(RoundedWeights, AreNearAndSumExactlyAtTheEndsOfTheInputs) {
  Random random(5);
  Matrix weights(7, 700);
  for (std::size_t k = 0; k < 6; ++k) {
    for (double& weight : weights.row(k)) weight = std::ldexp(random.uniform() - 0.5, 40 * k - 100);
  }
  weights(5, 3) *= 1e4;
  const RoundedWeights rounded(weights);
  const Matrix near = rounded.expanded();
  for (std::size_t k = 0; k < 7; ++k) {
    double greatest = 0;
    for (const double weight : weights.row(k)) greatest = std::max(greatest, std::abs(weight));
    EXPECT_LE(test::largest_difference(near.row(k), weights.row(k)), greatest / 1500);

    std::array<std::int16_t, RoundedWeights::run> inputs{};
    double expected = 0;
    for (std::size_t j = 0; j < inputs.size(); ++j) {
      inputs[j] = near(k, j) < 0 ? -8192 : 8192;
      expected += 2 * std::abs(near(k, j));
    }
    std::array<double, 7> scores{};
    rounded.add_scores(0, inputs.data(), scores.data());
    EXPECT_NEAR(scores[k], expected, 1e-12 * expected);
  }
}

TEST(RoundedWeights, RefuseLevelsWhoseSumsCouldOverflow) {
  const auto with = [](std::size_t columns, std::int16_t level) {
    return RoundedWeights(1, columns, {1}, std::vector(RoundedWeights::run, level));
  };
  EXPECT_NO_THROW(with(512, -511));
  EXPECT_THROW(with(512, -512), InputError);
  EXPECT_THROW(with(511, 1), InputError);
  EXPECT_THROW(with(513, 1), InputError);
}

TEST(RoundedWeights, GiveAPooledClassifierTheScoresOfItsLinearModelInASmallFile) {
  const test::RandomSeries data({.count = 120});
  const Engine engine = test::engine_with();
  const AnyModel model = AnyModel::fit(
      engine, data.views, {.task = Task::classify, .labels = test::labels_in_turn(120, 60)},
      PooledOptions{.max_shapelets = 1000});
  const Matrix scores = model.decision_function(engine, data.views);
  const Matrix features = model.transform(engine, data.views);
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    for (std::size_t k = 0; k < scores.columns(); ++k)
      ASSERT_NEAR(scores(i, k), test::linear_score(*model.members()[0].linear, features.row(i), k),
                  1e-4);
  }
  std::string bytes;
  model.serialize([&](std::string_view some) { bytes += some; });
  const std::size_t prototypes = model.internals().typicality->prototypes.size();
  EXPECT_LT(bytes.size() - prototypes, 60 * 2000 * sizeof(float));
  EXPECT_EQ(AnyModel::deserialize(bytes).decision_function(engine, data.views), scores);
}

}  // namespace
}  // namespace shapejit::model
