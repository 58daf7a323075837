#include "shapejit/pooled.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "base/hash.hpp"
#include "jit/kernel_store.hpp"
#include "kernels/pool_reference.hpp"
#include "pooled/features.hpp"
#include "pooled/windows.hpp"
#include "support/engines.hpp"
#include "support/random_series.hpp"
#include "views/views.hpp"

namespace shapejit {
namespace {

/// By the scalar kernel, one window at a time.
std::vector<double> reference_features(const pooled::Plan& plan, const SeriesView& series) {
  pooled::PaddedSeries padded;
  padded.load(series, plan.parts.scales, plan.margin);
  pooled::Tile tile;
  std::vector<double> features;
  for (std::size_t i = 0; const pooled::Panel& panel : plan.parts.panels) {
    const auto& kernel = kernels::reference::pool_kernel(signature_of(panel).family);
    std::vector<float> least(kernels::pool_width, INFINITY);
    std::vector<double> shortfall(kernels::pool_width);
    const std::size_t windows = panel.window_count(series.length());
    for (std::size_t p = 0; p < windows; ++p) {
      tile.prepare(panel, kernel, 1, [&](std::size_t rank) {
        return padded.rows(panel, rank,
                           static_cast<std::ptrdiff_t>(p - panel.padding() / panel.stride));
      });
      tile.run(kernel, kernels::routines::pool, plan.packed[i], 0, 1,
               kernels::Pooled{least.data(), shortfall.data()});
    }
    for (std::size_t lane = 0; lane < panel.size(); ++lane) {
      features.push_back(least[lane] * level_size(panel));
      features.push_back(static_cast<float>(shortfall[lane] * (1 / static_cast<double>(windows))) *
                         level_size(panel));
    }
    ++i;
  }
  return features;
}

Matrix pooled_features(const test::RandomSeries& data,
                       const Engine& engine = test::quiet_engine()) {
  return PooledShapeletTransform::fit(engine, data.views, data.classes,
                                      {.max_shapelets = 300, .seed = 3})
      .transform(engine, data.views);
}

TEST(PooledRandomProblems, EveryTargetGivesTheBitsOfTheReference) {
  for (const kernels::Target& target : kernels::runnable_targets()) {
    const Engine engine = jit::KernelStore::engine_for(target, {}, {.threads = 2});
    for (std::uint64_t seed = 0; seed < test::texture_count; ++seed) {
      SCOPED_TRACE(testing::Message() << target.level << ", seed " << seed);
      const test::RandomSeries data({.count = 3,
                                     .channels = seed % 2 == 0 ? 1U : 4U,
                                     .least_length = 1,
                                     .greatest_length = seed < 2 ? 700U : 90U,
                                     .texture = static_cast<test::Texture>(seed)},
                                    seed);
      const std::array<pooled::Kind, 3> kinds{{{11, false, 200}, {11, true, 130}, {5, false, 70}}};
      const pooled::Plan plan(pooled::sample(engine, data.views, data.classes, kinds, 64, seed));
      Matrix features(data.views.size(), 2 * plan.starts.back());
      compute_features(engine, plan, data.views, {features.values().data(), features.columns()});
      for (std::size_t i = 0; i < features.rows(); ++i)
        ASSERT_THAT(features.row(i),
                    testing::ElementsAreArray(reference_features(plan, data.views[i])));
      // The kernels write floats themselves.
      std::vector<float> singles(features.values().size());
      compute_features(engine, plan, data.views, {singles.data(), features.columns()});
      ASSERT_TRUE(std::ranges::equal(singles, features.values()));
    }
  }
}

TEST(Pooled, ASeedGivesTheSameBitsOnEveryMachineAndThreadCount) {
  const test::RandomSeries data(
      {.count = 6, .channels = 3, .least_length = 40, .greatest_length = 90});
  for (const unsigned threads : {1, 3}) {
    const Matrix features = pooled_features(data, test::quiet_engine().with({.threads = threads}));
    EXPECT_EQ(digest_of({reinterpret_cast<const char*>(features.values().data()),
                         features.values().size_bytes()})
                  .hex(),
              "3c831d64e00347b6ea2d56950bc2f4c1");
  }
}

TEST(Pooled, UnitsAndOffsetsChangeNothing) {
  const Matrix plain = pooled_features(test::RandomSeries({}));
  EXPECT_EQ(pooled_features(test::RandomSeries({.scale = 0x1p-200})), plain);
  EXPECT_EQ(pooled_features(test::RandomSeries({.scale = 0x1p200})), plain);
  const Matrix moved = pooled_features(test::RandomSeries({.offset = 1e6}));
  std::size_t same = 0;
  for (std::size_t i = 0; i < plain.values().size(); ++i)
    same += moved.values()[i] == plain.values()[i] ? 1 : 0;
  EXPECT_GT(same, plain.values().size() * 99 / 100);
}

TEST(Pooled, FeaturesOfManyChannelsAreThoseOfTheWholeViews) {
  const test::RandomSeries data({.count = 2, .channels = 200});
  const Engine& engine = test::quiet_engine();
  const auto model = PooledShapeletTransform::fit(engine, data.views, {}, {.max_shapelets = 60});
  const Matrix features = model.transform(engine, data.views);
  for (std::size_t i = 0; i < 60; ++i) {
    EXPECT_EQ(features(1, 2 * i),
              std::ranges::min(model.distance_profile(engine, i, data.views[1])))
        << i;
  }
}

TEST(Pooled, SumsDoNotOverflowOnMillionsOfPoints) {
  pooled::Parts parts{{{}}};
  for (const bool normalized : {true, false}) {
    const std::int16_t threshold = normalized ? UINT8_MAX : INT16_MAX;
    parts.panels.push_back({5, 1, normalized, {0}, false, 2, {0, 0, 0, 0, 0}, {threshold}, {{}}});
  }
  const std::vector<double> zeros(3'000'000);
  std::vector<double> features(4);
  pooled::make_block(parts)->compute(test::quiet_engine(), std::vector{SeriesView(zeros)},
                                     {features.data()});
  EXPECT_THAT(features, testing::ElementsAre(0, UINT8_MAX, 0, INT16_MAX));
}

TEST(Pooled, TheHilbertViewIsAConvolutionWithTheCotangent) {
  const test::RandomSeries data({.count = 1, .least_length = 50, .greatest_length = 50});
  const std::vector<double>& x = data.values[0];
  const RunOptions alone{.threads = 1};
  const views::ViewedSeries seen({alone, "view"}, {View::hilbert}, data.views);
  double mean = 0;
  for (const double value : x) mean += value / 50;
  constexpr double size = 64;
  for (int t = 0; t < 50; ++t) {
    double sum = 0;
    for (int u = 1 - t % 2; u < 50; u += 2)
      sum += (x[u] - mean) * 2 / size / std::tan(std::numbers::pi * (t - u) / size);
    EXPECT_NEAR(seen.series()[0](0, t), sum, 1e-12);
  }
}

}  // namespace
}  // namespace shapejit
