#include "model/typicality.hpp"

#include "model/parts.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"

namespace shapejit {
namespace {

AnyModel typical_of(const test::Waves& waves, unsigned threads = 2) {
  return AnyModel::fit(test::engine_with({.threads = threads}), waves.series(),
                       {Task::classify, waves.labels}, PooledOptions{.max_shapelets = 60});
}

TEST(Typicality, IsTheShareOfDistancesThatAreNoLess) {
  const std::vector<double> distances{1, 2, 2, 3, 5, 8, 8, 9, 10, 11};
  EXPECT_EQ(model::share_beyond(distances, 0), 1);
  EXPECT_EQ(model::share_beyond(distances, 8), 0.5);
  EXPECT_EQ(model::share_beyond(distances, 12), 0);
  for (const double share : {0.01, 0.1, 0.3, 0.35, 0.4, 0.7, 0.9, 0.99}) {
    for (int distance = 0; distance < 13; ++distance) {
      EXPECT_EQ(distance > model::limit_for_share(distances, share),
                model::share_beyond(distances, distance) <= share);
    }
  }
}

TEST(Typicality, FollowsItsFormula) {
  const test::Waves waves({.count = 6, .seed = 2});
  const AnyModel model = typical_of(test::Waves({}));
  const model::Typicality& own = *model.internals().typicality;
  const Matrix features = model.transform(test::engine_with(), waves.series());
  const std::vector<double> scores = model.score_samples(test::engine_with(), waves.series());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    std::vector<double> sums(own.classes.size());
    for (std::size_t j = 0; j < own.columns.size(); ++j) {
      const double steps = (features(i, own.columns[j]) - own.centers[j]) * own.factors[j];
      const double byte = 128 + std::round(std::clamp(steps, -127.0, 127.0));
      for (std::size_t p = 0; p < sums.size(); ++p)
        sums[p] += std::abs(byte - own.prototypes[p * own.columns.size() + j]);
    }
    EXPECT_EQ(scores[i], model::share_beyond(own.held_out, std::ranges::min(sums)));
  }
}

TEST(Typicality, RejectsAnUnknownClassAndTheStatedShareOfTheKnown) {
  const AnyModel model = typical_of(test::Waves({.count = 120, .classes = 2, .shortest = 32}));
  const test::Waves waves({.count = 240, .shortest = 32, .seed = 2});
  const Decisions all = model.decide(test::engine_with(), waves.series(), {0.2, true});
  std::vector<int> rejected(3);
  for (std::size_t i = 0; i < all.classes.size(); ++i) {
    EXPECT_EQ(all.classes[i] == 2, all.typicalities[i] <= 0.2);
    rejected[i % 3] += all.classes[i] == 2;
  }
  EXPECT_NEAR(rejected[0] + rejected[1], 0.2 * 160, 16);
  EXPECT_EQ(rejected[2], 80);
  // Without the scores, the search for the nearest prototype ends early.
  EXPECT_EQ(model.decide(test::engine_with(), waves.series(), {0.2}).classes, all.classes);
  EXPECT_INPUT_ERROR(model.decide(test::engine_with(), waves.series(), {1}), "must be a share");
}

TEST(Typicality, ADeadChannelIsStrangerThanAllTrainingSeries) {
  const AnyModel model = typical_of(test::Waves({.channels = 6}));
  test::Waves dead({.count = 3, .channels = 6});
  for (std::vector<double>& one : dead.values) std::fill_n(one.begin(), 48, 0.5);
  EXPECT_THAT(model.score_samples(test::engine_with(), dead.series()), testing::Each(0));
}

TEST(Typicality, IsBoundedKeepsARareClassAndIgnoresTheThreads) {
  test::Waves waves({.count = 600, .classes = 2, .shortest = 12});
  waves.labels.names.emplace_back("rare");
  waves.labels.classes[7] = waves.labels.classes[9] = 2;
  const auto own = typical_of(waves, 1).internals().typicality;
  EXPECT_EQ(own->classes.size(), 256U);
  EXPECT_EQ(own->held_out.size(), 256U);
  EXPECT_EQ(std::ranges::count(own->classes, 2U), 2);
  const auto again = typical_of(waves, 3).internals().typicality;
  EXPECT_EQ(again->prototypes, own->prototypes);
  EXPECT_EQ(again->held_out, own->held_out);
}

TEST(Typicality, TakesDistinctFeaturesFromAllParts) {
  const test::Waves waves({.count = 12});
  for (const std::size_t shapelets : {513, 2001}) {
    const AnyModel model =
        AnyModel::fit(test::engine_with(), waves.series(), {Task::classify, waves.labels},
                      PooledOptions{.max_shapelets = shapelets});
    const std::vector<std::uint32_t>& columns = model.internals().typicality->columns;
    ASSERT_EQ(columns.size(), 1024U);
    EXPECT_EQ(std::ranges::adjacent_find(columns, std::greater_equal()), columns.end());
    EXPECT_GT(columns.back(), model.feature_count() - 20);
  }
}

TEST(Typicality, PartsThatDoNotFitAreRefused) {
  const AnyModel model = typical_of(test::Waves({}));
  const auto with = [&](const auto& change) {
    model::Parts parts = model.internals();
    model::Typicality own = *parts.typicality;
    change(own);
    parts.typicality = std::make_shared<model::Typicality>(own);
    return AnyModel(parts);
  };
  EXPECT_INPUT_ERROR(with([](auto& own) { own.columns[0] = 120; }), "do not fit");
  EXPECT_INPUT_ERROR(with([](auto& own) { own.prototypes.pop_back(); }), "do not fit");
  EXPECT_INPUT_ERROR(with([](auto& own) { own.held_out.clear(); }), "ascending");
  EXPECT_INPUT_ERROR(with([](auto& own) { own.bounds[0].channel = 1; }), "channel 1");
  EXPECT_INPUT_ERROR(model.without_head().score_samples(test::engine_with(), {}),
                     "only a transform");
}

}  // namespace
}  // namespace shapejit
