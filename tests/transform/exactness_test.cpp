// The kernels return the reference's bits, on every target that this machine can run.
#include <gtest/gtest.h>

#include <bit>

#include "jit/kernel_store.hpp"
#include "rdst/features.hpp"
#include "support/engines.hpp"
#include "support/random_series.hpp"
#include "transform/oracle.hpp"

namespace shapejit {
namespace {

using test::RandomSeries;
using test::SeriesRecipe;
using test::Texture;

const std::vector<Engine>& engine_of_each_target() {
  static const std::vector<Engine> engines = [] {
    std::vector<kernels::Target> targets = kernels::runnable_targets();
    // LLVM splits vectors that the CPU lacks, so the lane logic of AVX-512 runs anywhere.
    if (targets.back().vector_bits < 512) targets.emplace_back(targets.back()).vector_bits = 512;
    std::vector<Engine> made;
    made.reserve(targets.size());
    for (const kernels::Target& target : targets) {
      made.push_back(jit::KernelStore::engine_for(target, {}, test::quiet_engine().run_options()));
    }
    return made;
  }();
  return engines;
}

/// Returns the work that all targets did together.
WorkCounts expect_reference_bits(const ShapeletTransform& transform, SeriesBatch series) {
  const Matrix expected = test::oracle_features(transform, series);
  const std::size_t last = transform.shapelets().size() - 1;
  const auto profile = test::oracle_profile(transform, transform.shapelets()[last], series[0]);
  WorkCounts work;
  for (const Engine& engine : engine_of_each_target()) {
    SCOPED_TRACE(engine.target().level + " with " + std::to_string(engine.target().vector_bits) +
                 " bits");
    Matrix found(expected.rows(), expected.columns());
    work += compute_features(engine, test::plan_of(transform), series,
                             {found.values().data(), found.columns()});
    const auto bits = [](double x) { return std::bit_cast<std::uint64_t>(x); };
    const auto wrong = std::ranges::mismatch(found.values(), expected.values(), {}, bits, bits);
    if (wrong.in1 != found.values().end()) {
      const std::size_t index = wrong.in1 - found.values().begin();
      const Shapelet& shapelet = transform.shapelets()[index % found.columns() / 3];
      ADD_FAILURE() << "feature " << index % found.columns() << " of series "
                    << index / found.columns() << " is " << *wrong.in1 << ", not " << *wrong.in2
                    << "; length " << shapelet.length() << ", dilation " << shapelet.dilation
                    << ", normalized " << shapelet.normalized;
    }
    EXPECT_EQ(engine.statistics().cache_faults, 0U);
    EXPECT_EQ(transform.distance_profile(engine, last, series[0]), profile);
  }
  return work;
}

/// Moves each threshold onto the distance of one of the series' windows, or one step to either
/// side.
ShapeletTransform with_thresholds_on_edge(const ShapeletTransform& transform, SeriesBatch series,
                                          Random& random) {
  TransformParts parts = transform.parts();
  for (Shapelet& shapelet : parts.shapelets) {
    const auto profile =
        test::oracle_profile(transform, shapelet, series[random.below(series.size())]);
    const double edge =
        random.below(4) == 0 ? std::ranges::min(profile) : profile[random.below(profile.size())];
    const double toward = std::array<double, 3>{-1, edge, 1e30}[random.below(3)];
    shapelet.threshold = parts.precision == Precision::float64
                             ? std::nextafter(edge, toward)
                             : std::nextafter(static_cast<float>(edge), static_cast<float>(toward));
  }
  random.sample_to_front(std::span(parts.shapelets), parts.shapelets.size());
  return ShapeletTransform(parts);
}

class Exactness : public testing::TestWithParam<Precision> {
 protected:
  /// On the training series, on others like them, and with thresholds on the edge.
  WorkCounts check(const SeriesRecipe& recipe, TransformOptions options) {
    options.precision = GetParam();
    const RandomSeries train(recipe, options.seed);
    const RandomSeries unseen(recipe, options.seed + 1000);
    const auto transform =
        ShapeletTransform::fit(test::quiet_engine(), train.views, train.classes, options);
    std::vector<SeriesView> series = unseen.views;
    series.push_back(train.views[0]);
    Random random(options.seed);
    expect_reference_bits(with_thresholds_on_edge(transform, series, random), series);
    return expect_reference_bits(transform, series);
  }
};

TEST_P(Exactness, RandomProblems) {
  for (std::uint64_t seed = 0; seed < 70; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    const std::size_t least_length = 18 + random.below(50);
    check({.count = 2,
           .channels = random.below(2) == 0 ? 1 : 2 + random.below(3),
           .least_length = least_length,
           .greatest_length = least_length + random.below(40),
           .texture = static_cast<Texture>(seed % test::texture_count)},
          {.max_shapelets = 150,
           .shapelet_lengths = {std::array{2.0, 11.0, 18.0}[random.below(3)]},
           .proba_normalization = 0.6,
           .alpha_similarity = 0,
           .phase_invariance = random.below(4) == 0,
           .max_channels = random.below(3) == 0 ? std::optional<std::size_t>(2) : std::nullopt,
           .normalize_output = random.below(4) == 0,
           .seed = seed});
  }
}

TEST_P(Exactness, LengthsFrom2To200) {
  // Written out and looped, with each remainder of four.
  for (const double length : {2, 3, 5, 11, 16, 17, 18, 63, 200}) {
    SCOPED_TRACE("length " + std::to_string(length));
    const std::size_t points = 2 * static_cast<std::size_t>(length) + 9;
    check({.count = 2, .least_length = points, .greatest_length = points + 3},
          {.max_shapelets = 40,
           .shapelet_lengths = {length},
           .proba_normalization = 0.5,
           .alpha_similarity = 0});
  }
}

TEST_P(Exactness, SeveralLengthsInOneModel) {
  check({.channels = 2},
        {.max_shapelets = 200, .shapelet_lengths = {2, 11, 18}, .use_prime_dilations = true});
}

TEST_P(Exactness, EveryTailOfWindows) {
  const RandomSeries train({.least_length = 11, .greatest_length = 11});
  const auto transform = ShapeletTransform::fit(test::quiet_engine(), train.views, {},
                                                {.max_shapelets = 45,
                                                 .shapelet_lengths = {11},
                                                 .alpha_similarity = 0,
                                                 .precision = GetParam()});
  const RandomSeries source({.count = 1, .least_length = 80, .greatest_length = 80}, 1);
  std::vector<SeriesView> series;
  for (std::size_t length = 1; length <= 80; ++length)
    series.emplace_back(source.values[0].data(), 1, length);
  expect_reference_bits(transform, series);
}

TEST_P(Exactness, EveryGroupSizeInEveryLayout) {
  WorkCounts work;
  for (const Texture texture : {Texture::walk, Texture::near_ties, Texture::steps}) {
    for (const std::size_t channels : {1, 2}) {
      const SeriesRecipe recipe{.count = 2,
                                .channels = channels,
                                .least_length = 150,
                                .greatest_length = 190,
                                .texture = texture};
      const RandomSeries train(recipe);
      TransformParts parts = ShapeletTransform::fit(test::quiet_engine(), train.views, {},
                                                    {.max_shapelets = 2000,
                                                     .proba_normalization = 0.5,
                                                     .alpha_similarity = 0,
                                                     .precision = GetParam()})
                                 .parts();
      const std::vector<Shapelet> all = std::move(parts.shapelets);
      for (const int size : {1, 2, 3, 7, 8, 9, 15, 16, 17, 18, 31, 32, 33, 34, 35, 49}) {
        SCOPED_TRACE("groups of " + std::to_string(size));
        std::array<int, 2> taken{};
        parts.shapelets.clear();
        std::ranges::copy_if(all, std::back_inserter(parts.shapelets), [&](const Shapelet& one) {
          return one.dilation == 1 && taken.at(one.normalized ? 1 : 0)++ < size;
        });
        ASSERT_EQ(parts.shapelets.size(), 2U * size);
        const RandomSeries unseen(recipe, size);
        Random random(size);
        work += expect_reference_bits(
            with_thresholds_on_edge(ShapeletTransform(parts), unseen.views, random), unseen.views);
      }
    }
  }
  for (const std::uint64_t pairs : work.by_layout) EXPECT_GT(pairs, 0U);
}

TEST_P(Exactness, UpTo100Channels) {
  for (const std::size_t channels : {7, 30, 100}) {
    SCOPED_TRACE(std::to_string(channels) + " channels");
    check(
        {.count = 1, .channels = channels, .least_length = 22, .greatest_length = 75},
        {.max_shapelets = 24, .proba_normalization = 0.6, .alpha_similarity = 0, .seed = channels});
  }
}

TEST_P(Exactness, AnyScaleAndOffset) {
  std::uint64_t seed = 0;
  for (const auto& [scale, offset] : {std::pair{1e-12, 0.0},
                                      {1e-6, 0.0},
                                      {1e6, 0.0},
                                      {1e9, 0.0},
                                      {1.0, 1e9},
                                      {1.0, -1e5},
                                      {1e-7, 1e9},
                                      {1e-200, 0.0}}) {
    for (const Texture texture : {Texture::walk, Texture::steps, Texture::spikes}) {
      SCOPED_TRACE("seed " + std::to_string(++seed));
      check(
          {.count = 2, .texture = texture, .scale = scale, .offset = offset},
          {.max_shapelets = 100, .proba_normalization = 0.5, .alpha_similarity = 0, .seed = seed});
    }
  }
  check({.scale = 1e12}, {.max_shapelets = 100, .proba_normalization = 0.5});
}

TEST_P(Exactness, SeriesFarOutsideTheShapeletsRange) {
  const RandomSeries train({});
  const auto transform = ShapeletTransform::fit(
      test::quiet_engine(), train.views, {},
      {.max_shapelets = 100, .proba_normalization = 0.2, .precision = GetParam()});
  for (const double scale : {1e-9, 1.3, 3.0, 60.0, 200.0, 1e9}) {
    expect_reference_bits(transform, RandomSeries({.count = 2, .scale = scale}, 1).views);
    expect_reference_bits(transform, RandomSeries({.count = 2, .offset = scale}, 2).views);
  }
}

TEST_P(Exactness, DistancesAtBothEndsOfTheGrid) {
  // Alternating values put windows in phase at distance 0, and those out of phase as far as can be.
  std::vector<double> values(90);
  for (std::size_t t = 0; t < values.size(); ++t)
    values[t] = t < 50 ? (t % 2 == 0 ? 1 : -1) : (t < 70 ? 1 : -1);
  const std::vector series{SeriesView(values)};
  const auto transform = ShapeletTransform::fit(test::quiet_engine(), series, {},
                                                {.max_shapelets = 300,
                                                 .shapelet_lengths = {2, 16},
                                                 .proba_normalization = 0.5,
                                                 .threshold_percentiles = {0, 100},
                                                 .alpha_similarity = 0,
                                                 .precision = GetParam()});
  expect_reference_bits(transform, series);
}

TEST_P(Exactness, CountsAndPositionsPastAByte) {
  // Every window is close, and the shapelets come from the series' end.
  const RandomSeries whole(
      {.count = 1, .least_length = 900, .greatest_length = 900, .texture = Texture::noise});
  TransformParts parts = ShapeletTransform::fit(test::quiet_engine(), whole.views, {},
                                                {.max_shapelets = 1, .precision = GetParam()})
                             .parts();
  parts.shapelets.clear();
  for (std::size_t start = 600; start < 856; ++start) {
    Shapelet& shapelet = parts.shapelets.emplace_back();
    for (std::size_t j = 0; j < 11; ++j)
      shapelet.values.push_back(static_cast<float>(whole.views[0](0, start + j)));
    shapelet.channels = {0};
    shapelet.dilation = 1;
    shapelet.normalized = false;
    shapelet.threshold = 1e6;
  }
  EXPECT_GT(expect_reference_bits(ShapeletTransform(parts), whole.views).screened16, 0U);
}

TEST_P(Exactness, MoreThan65536Points) {
  for (const Texture texture : {Texture::walk, Texture::steps}) {
    const RandomSeries train(
        {.count = 2, .least_length = 4, .greatest_length = 4, .texture = Texture::noise});
    TransformParts parts = ShapeletTransform::fit(test::quiet_engine(), train.views, {},
                                                  {.max_shapelets = 5,
                                                   .shapelet_lengths = {3},
                                                   .proba_normalization = 0.5,
                                                   .alpha_similarity = 0,
                                                   .precision = GetParam()})
                               .parts();
    parts.shapelets[0].threshold = 1e6;
    const RandomSeries long_one(
        {.count = 1, .least_length = 70'001, .greatest_length = 70'001, .texture = texture});
    const ShapeletTransform transform(parts);
    expect_reference_bits(transform, long_one.views);
    EXPECT_EQ(transform.transform(test::quiet_engine(), long_one.views)(0, 2), 69'999);
  }
}

TEST_P(Exactness, LargeGroupsSkipWindows) {
  WorkCounts work;
  for (std::uint64_t texture = 0; texture < test::texture_count; ++texture) {
    SCOPED_TRACE("texture " + std::to_string(texture));
    work += check({.count = 2,
                   .least_length = 120,
                   .greatest_length = 140,
                   .texture = static_cast<Texture>(texture)},
                  {.max_shapelets = 1100,
                   .shapelet_lengths = {texture % 2 == 0 ? 11.0 : 18.0},
                   .proba_normalization = 0.5,
                   .alpha_similarity = 0,
                   .seed = texture});
  }
  EXPECT_GT(work.skipped, 0U);
}

TEST_P(Exactness, NearestWindowsBeyondEveryThreshold) {
  const RandomSeries train({.least_length = 11, .greatest_length = 21});
  TransformParts parts = ShapeletTransform::fit(test::quiet_engine(), train.views, {},
                                                {.max_shapelets = 260,
                                                 .proba_normalization = 0.5,
                                                 .alpha_similarity = 0,
                                                 .precision = GetParam()})
                             .parts();
  for (Shapelet& shapelet : parts.shapelets) shapelet.threshold = 0;
  WorkCounts work;
  // The long series has three tiles.
  for (const std::size_t length : {90, 8300}) {
    const RandomSeries unseen({.count = 1, .least_length = length, .greatest_length = length}, 1);
    work += expect_reference_bits(ShapeletTransform(parts), unseen.views);
  }
  EXPECT_GT(work.skipped, 0U);
}

TEST_P(Exactness, WindowsFarFromTheSeriesMean) {
  // A step puts the windows' means from a few to a million deviations away from the series' own.
  const RandomSeries noise(
      {.count = 1, .least_length = 200, .greatest_length = 200, .texture = Texture::noise});
  const auto transform = ShapeletTransform::fit(test::quiet_engine(), noise.views, {},
                                                {.max_shapelets = 300,
                                                 .proba_normalization = 1,
                                                 .alpha_similarity = 0,
                                                 .precision = GetParam()});
  for (const double step : {20.0, 38.0, 45.0, 300.0, 1e4, 1e6}) {
    std::vector<double> values = noise.values[0];
    for (double& value : std::span(values).last(100)) value += step;
    const std::vector series{SeriesView(values)};
    Random random(0);
    expect_reference_bits(with_thresholds_on_edge(transform, series, random), series);
  }
}

INSTANTIATE_TEST_SUITE_P(, Exactness,
                         testing::Values(Precision::float64, Precision::float32, Precision::int16),
                         [](const auto& tested) { return std::string(to_string(tested.param)); });

WorkCounts work_on(Texture texture, Precision precision, double unseen_scale = 1) {
  SeriesRecipe recipe{.count = 2, .least_length = 150, .greatest_length = 150, .texture = texture};
  const RandomSeries train(recipe);
  const auto transform =
      ShapeletTransform::fit(test::quiet_engine(), train.views, {},
                             {.max_shapelets = 600, .alpha_similarity = 0, .precision = precision});
  recipe.scale = unseen_scale;
  return expect_reference_bits(transform, RandomSeries(recipe, 1).views);
}

TEST(Screen, SettlesOrdinaryData) {
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const WorkCounts work = work_on(Texture::walk, precision);
    EXPECT_GT(work.screened16, 5 * (work.screened32 + work.direct));
  }
}

TEST(Screen, LeavesNearTiesToTheFinerGrid) {
  const WorkCounts work = work_on(Texture::near_ties, Precision::float64);
  EXPECT_GT(work.screened32, 10 * work.direct);
  EXPECT_GT(work.screened32, work.screened16);
}

TEST(Screen, MergesIdenticalWindows) {
  EXPECT_GT(work_on(Texture::mostly_zero, Precision::float64).repeated, 0U);
  EXPECT_EQ(work_on(Texture::noise, Precision::float64).repeated, 0U);
}

TEST(Screen, TakesShapeletsThatShareNoWindows) {
  const RandomSeries series(
      {.count = 2, .channels = 30, .least_length = 150, .greatest_length = 150});
  const auto transform = ShapeletTransform::fit(test::quiet_engine(), series.views, {},
                                                {.max_shapelets = 100, .max_channels = 2});
  const WorkCounts work = expect_reference_bits(transform, series.views);
  EXPECT_GT(work.by_layout[static_cast<std::size_t>(kernels::Layout::narrow)], 5 * work.direct);
  EXPECT_EQ(work.laid_out, 0U);
}

TEST(Screen, EstimatesSmallGroupsInOnePass) {
  for (const Texture texture :
       {Texture::walk, Texture::noise, Texture::steps, Texture::near_ties}) {
    // The longer ones take two tiles, and the lengths a looped kernel too.
    const SeriesRecipe recipe{
        .count = 2, .least_length = 4'050, .greatest_length = 4'400, .texture = texture};
    const RandomSeries series(recipe);
    const auto transform = ShapeletTransform::fit(
        test::quiet_engine(), series.views, {},
        {.max_shapelets = 150, .shapelet_lengths = {11, 21}, .proba_normalization = 0.6});
    const RandomSeries unseen(recipe, 7);
    Random random(1);
    const WorkCounts work = expect_reference_bits(
        with_thresholds_on_edge(transform, unseen.views, random), unseen.views);
    if (texture == Texture::walk) {
      EXPECT_GT(work.in_one_pass, work.screened16 / 2);
    }
  }
}

TEST(Screen, LaysOutWindowsThatManyShapeletsShare) {
  EXPECT_GT(work_on(Texture::walk, Precision::float64).laid_out, 0U);
}

TEST(Screen, FallsBackToTheDirectKernel) {
  const WorkCounts work = work_on(Texture::walk, Precision::float64, 1e6);
  EXPECT_GT(work.direct, work.screened16 / 10);
}

}  // namespace
}  // namespace shapejit
