#include "model/recollection.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"

namespace shapejit {
namespace {

AnyModel updatable_of(const test::Waves& waves, const char* method = "pooled") {
  return AnyModel::fit(test::engine_with(), waves.series(),
                       {.task = Task::classify, .labels = waves.labels, .updatable = true},
                       Recipe(method, R"({"max_shapelets": 48})"));
}

AnyModel updated(const AnyModel& model, const test::Waves& waves, unsigned threads = 2) {
  return model.update(test::engine_with({.threads = threads}), waves.series(),
                      {.labels = waves.labels});
}

std::string bytes_of(const AnyModel& model) {
  std::string all;
  model.serialize([&](std::string_view bytes) { all += bytes; });
  return all;
}

TEST(Update, LearnsANewClassWithTheSameShapelets) {
  const Engine engine = test::engine_with();
  const test::Waves others({.seed = 3});
  for (const char* method : {"pooled", "rdst", "ensemble"}) {
    const AnyModel old = updatable_of(test::Waves({.classes = 2}), method);
    const AnyModel model = updated(old, test::Waves({.seed = 2}));
    EXPECT_EQ(model.predict_classes(engine, others.series()), others.labels.classes) << method;
    EXPECT_EQ(model.transform(engine, others.series()), old.transform(engine, others.series()));
    const auto strangers = [&](const AnyModel& one) {
      return std::ranges::count(one.score_samples(engine, others.series()), 0);
    };
    EXPECT_GE(strangers(old), 10) << method;
    EXPECT_LE(strangers(model), 3) << method;
  }
}

TEST(Update, GivesTheSameBytesAfterLoadingAndWithAnyThreads) {
  const test::Waves more({.count = 300, .shortest = 16, .seed = 2});
  const AnyModel old = updatable_of(test::Waves({.shortest = 16})).with_costs({1, 2, 3});
  EXPECT_EQ(bytes_of(updated(old, more, 1)),
            bytes_of(updated(AnyModel::deserialize(bytes_of(old)), more, 3)));
}

TEST(Update, AGroupIsHeldOutWholeEvenIfItIsTheOnlyOne) {
  const AnyModel old = updatable_of(test::Waves({.noise = 2}));
  const test::Waves more({.count = 9, .noise = 2, .seed = 2});
  const AnyModel model =
      old.update(test::engine_with(), more.series(),
                 {.labels = more.labels, .groups = std::vector<std::string>(9, "new")});
  const auto kept = model.internals().recollection->held_out.scores[0].values();
  model::Parts unshrunk = old.internals();
  unshrunk.ranges.clear();
  const Matrix expected = AnyModel(unshrunk).decision_function(test::engine_with(), more.series());
  EXPECT_LT(test::largest_difference(kept.last(27), expected.values()), 1e-2);
}

TEST(Update, TheHeldOutScoresThatItKeepsAreBoundedAndKeepTheirWeight) {
  model::HeldOutScores kept;
  for (std::uint32_t k = 0; k < 2; ++k) {
    kept.append({{Matrix(2000, 2)},
                 std::vector<std::uint32_t>(2000, k),
                 std::vector<double>(2000, 1 + 2 * k)});
  }
  kept.check(1, 2);
  EXPECT_LE(kept.classes.size(), 2048U);
  std::vector<double> weights(2);
  for (std::size_t i = 0; i < kept.classes.size(); ++i) weights[kept.classes[i]] += kept.weights[i];
  EXPECT_THAT(weights, testing::Pointwise(testing::DoubleNear(4), {2000.0, 6000.0}));
}

TEST(Update, WhatItCannotDoIsRefused) {
  const Engine engine = test::engine_with();
  const test::Waves waves({});
  const Answers answers{Task::classify, waves.labels};
  const AnyModel model = updatable_of(waves);
  EXPECT_INPUT_ERROR(
      updated(AnyModel::fit(engine, waves.series(), answers, PooledOptions{.max_shapelets = 8}),
              waves),
      "updatable");
  EXPECT_INPUT_ERROR(updated(model.prune(engine, waves.series(), answers, 4), waves), "not pruned");
  EXPECT_INPUT_ERROR(updated(model, test::Waves({.channels = 2})), "channel");
  EXPECT_INPUT_ERROR(model.update(engine, {}, {}), "no series");
  EXPECT_INPUT_ERROR(model.update(engine, waves.series(), {}), "0 labels for 30 series");
  EXPECT_INPUT_ERROR(AnyModel::fit(engine, waves.series(), {.updatable = true}, Recipe()),
                     "a transform lacks");
}

TEST(Update, PartsThatDoNotFitAreRefused) {
  model::Parts parts = updatable_of(test::Waves({})).internals();
  const model::Recollection good = *parts.recollection;
  const auto with = [&](const auto& change) {
    model::Recollection own = good;
    change(own);
    parts.recollection = std::make_shared<model::Recollection>(own);
    return AnyModel(parts);
  };
  EXPECT_INPUT_ERROR(with([](auto& own) { own.sketches[0].levels.pop_back(); }), "does not fit");
  EXPECT_INPUT_ERROR(with([](auto& own) { own.sketches[0].alpha = NAN; }), "out of range");
  EXPECT_INPUT_ERROR(with([](auto& own) { own.class_sizes.pop_back(); }), "does not fit");
  EXPECT_INPUT_ERROR(with([](auto& own) { own.held_out.classes[0] = 3; }), "do not fit");
}

}  // namespace
}  // namespace shapejit
