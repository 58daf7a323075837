#include "shapejit/transform.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "base/hash.hpp"
#include "kernels/target.hpp"
#include "support/engines.hpp"
#include "support/input_error.hpp"
#include "support/random_series.hpp"
#include "support/scoped_variable.hpp"

namespace shapejit {
namespace {

using test::quiet_engine;
using test::RandomSeries;
using testing::ElementsAre;

/// One raw shapelet, (1, 2, 3) with the threshold 2.
TransformParts rising_shapelet() {
  return {.shapelets = {{.values = {1, 2, 3}, .channels = {0}, .threshold = 2}},
          .flat_limits = {1e-4},
          .min_length = 3};
}

std::vector<double> features_of(const TransformParts& parts, const std::vector<double>& series) {
  const Matrix features =
      ShapeletTransform(parts).transform(quiet_engine(), std::vector{SeriesView(series)});
  return {features.values().begin(), features.values().end()};
}

TEST(Transform, GivesTheLeastDistanceItsFirstPositionAndTheCountStrictlyBelow) {
  const std::vector<double> series{3, 1, 2, 4, 1, 2, 2, 3};
  TransformParts parts = rising_shapelet();
  EXPECT_THAT(ShapeletTransform(parts).distance_profile(quiet_engine(), 0, SeriesView(series)),
              ElementsAre(4, 1, 5, 5, 1, 1));
  EXPECT_THAT(features_of(parts, series), ElementsAre(1, 1, 3));
  parts.shapelets[0].threshold = 4;
  EXPECT_THAT(features_of(parts, series), ElementsAre(1, 1, 3));
  parts.normalize_output = true;
  EXPECT_THAT(features_of(parts, series), ElementsAre(1, 1.0 / 6, 0.5));
}

TEST(Transform, PhaseInvarianceWrapsAround) {
  TransformParts parts = rising_shapelet();
  parts.phase_invariance = true;
  EXPECT_THAT(features_of(parts, {2, 3, 9, 9, 1}), ElementsAre(0, 4, 1));
}

TEST(Transform, ShortSeriesAreExtended) {
  const std::vector<double> values{1, 2, 3};
  const std::vector<SeriesView> series{
      {values.data(), 1, 3}, {values.data(), 1, 2}, {values.data(), 1, 1}};
  std::vector<std::string> warnings;
  const Matrix features = ShapeletTransform(rising_shapelet())
                              .transform(test::engine_that_reports_to(warnings), series);
  EXPECT_THAT(features.values(), ElementsAre(0, 0, 1, 1, 0, 1, 3, 0, 0));
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST(Transform, ASpikeChangesOnlyTheWindowsThatHoldIt) {
  RandomSeries data({.least_length = 200, .greatest_length = 200});
  const auto transform =
      ShapeletTransform::fit(quiet_engine(), data.views, {}, {.max_shapelets = 40});
  std::vector<double> spiked = data.values[0];
  constexpr std::size_t spike = 70;
  spiked[spike] = 1e9;
  for (std::size_t i = 0; i < transform.shapelets().size(); ++i) {
    const Shapelet& shapelet = transform.shapelets()[i];
    const auto before = transform.distance_profile(quiet_engine(), i, data.views[0]);
    const auto after = transform.distance_profile(quiet_engine(), i, SeriesView(spiked));
    for (std::size_t p = 0; p < before.size(); ++p) {
      const bool holds =
          p <= spike && spike < p + shapelet.span() && (spike - p) % shapelet.dilation == 0;
      EXPECT_EQ(after[p] != before[p], holds) << "shapelet " << i << ", window " << p;
    }
  }
}

TEST(Transform, FloatInputMeansFloat32) {
  const std::vector<float> values{1, 5, 2, 7, 3, 3, 8, 1};
  const auto series = view_array(values.data(), 2, 1, 4);
  const auto transform = ShapeletTransform::fit(quiet_engine(), series);
  EXPECT_EQ(transform.parts().precision, Precision::float32);
  std::vector<float> features(2 * transform.feature_count());
  transform.transform(quiet_engine(), series, features);
  const Matrix wide = transform.transform(quiet_engine(), series);
  EXPECT_TRUE(std::ranges::equal(features, wide.values()));
  features.pop_back();
  EXPECT_INPUT_ERROR(transform.transform(quiet_engine(), series, features), "there is room for");
}

TEST(Transform, Int16IsCloseToExact) {
  const RandomSeries data({});
  TransformParts parts =
      ShapeletTransform::fit(quiet_engine(), data.views, {}, {.max_shapelets = 200}).parts();
  const Matrix exact = ShapeletTransform(parts).transform(quiet_engine(), data.views);
  parts.precision = Precision::int16;
  const Matrix approximate = ShapeletTransform(parts).transform(quiet_engine(), data.views);
  EXPECT_NE(approximate, exact);
  for (std::size_t i = 0; i < exact.values().size(); i += 3) {
    EXPECT_NEAR(approximate.values()[i], exact.values()[i], 0.005);
  }
}

TEST(Transform, OneSeedGivesOneResultOnAnyThreadsAndCpu) {
  const RandomSeries data({.count = 9, .channels = 2, .least_length = 80, .greatest_length = 160});
  // Pinned, so that another machine, compiler or release that gives other bits is noticed.
  for (const auto& [precision, digest] :
       {std::pair{Precision::float64, "97272a16ec2cfc5fad08924bb23cb1b1"},
        {Precision::float32, "231ba5f018d220a133c88852eac816ae"},
        {Precision::int16, "981c64af9b536c24850cbd86da8bbb39"}}) {
    const TransformOptions options{
        .max_shapelets = 1500,
        .min_length = std::ranges::min(data.views, {}, &SeriesView::length).length(),
        .precision = precision,
        .seed = 42};
    const auto expected = ShapeletTransform::fit(quiet_engine(), data.views, data.classes, options);
    for (const std::string& cpu :
         {std::string("native"), kernels::runnable_targets().front().level}) {
      const test::ScopedVariable variable("SHAPEJIT_CPU", cpu.c_str());
      const Engine base;
      for (const unsigned threads : {1U, 2U, 7U}) {
        const Engine engine = base.with({.threads = threads});
        const auto transform = ShapeletTransform::fit(engine, data.views, data.classes, options);
        EXPECT_TRUE(transform.parts() == expected.parts());
        const Matrix features = transform.transform(engine, data.views);
        const auto bytes = std::as_bytes(features.values());
        EXPECT_EQ(digest_of({reinterpret_cast<const char*>(bytes.data()), bytes.size()}).hex(),
                  digest);
        const Matrix alone = transform.transform(engine, SeriesBatch(data.views).last(1));
        EXPECT_TRUE(std::ranges::equal(alone.values(), features.row(8)));
      }
    }
  }
}

TEST(Transform, ManyThreadsShareOneEngineFromItsFirstCall) {
  const RandomSeries data({});
  const auto transform =
      ShapeletTransform::fit(quiet_engine(), data.views, {}, {.max_shapelets = 300});
  const Matrix expected = transform.transform(quiet_engine(), data.views);
  const Engine engine({}, {.threads = 2});
  std::vector<std::jthread> callers;
  callers.reserve(8);
  for (int i = 0; i < 8; ++i) {
    callers.emplace_back([&] {
      for (int round = 0; round < 5; ++round)
        EXPECT_EQ(transform.transform(engine, data.views), expected);
    });
  }
}

TEST(Transform, BadSeriesAreNamed) {
  TransformParts parts = rising_shapelet();
  EXPECT_INPUT_ERROR(features_of(parts, {1, 2, std::nan("")}),
                     "series 0, channel 0, point 2: the value is NaN");
  EXPECT_INPUT_ERROR(features_of(parts, {1, -INFINITY, 3}), "point 1: the value is infinity");
  EXPECT_INPUT_ERROR(features_of(parts, {1e200, 2, 3}), "1e+200 is too large");
  EXPECT_INPUT_ERROR(features_of(parts, {}), "series 0 is empty");
  const std::vector<double> huge{1e60, 2, 3};
  std::vector<float> narrow(3);
  EXPECT_INPUT_ERROR(
      ShapeletTransform(parts).transform(quiet_engine(), std::vector{SeriesView(huge)}, narrow),
      "too large for float");
  parts.precision = Precision::float32;
  EXPECT_INPUT_ERROR(features_of(parts, {1e20, 2, 3}), "or use precision=\"float64\"");
  const RandomSeries two_channels({.channels = 2});
  EXPECT_INPUT_ERROR(ShapeletTransform(parts).transform(quiet_engine(), two_channels.views),
                     "series 0 has 2 channels, but 1 is expected");
  EXPECT_INPUT_ERROR(ShapeletTransform::fit(quiet_engine(), {}), "no training series");
  EXPECT_INPUT_ERROR(ShapeletTransform::fit(quiet_engine(), two_channels.views, std::vector{0U}),
                     "1 labels for 4 series");
}

TEST(Transform, TheLargestValuesGiveFiniteFeatures) {
  for (const auto& [precision, scale] :
       {std::pair{Precision::float64, 2e100}, {Precision::float32, 2e16}}) {
    const RandomSeries data({.texture = test::Texture::noise, .scale = scale});
    const auto transform = ShapeletTransform::fit(quiet_engine(), data.views, {},
                                                  {.max_shapelets = 50, .precision = precision});
    const Matrix features = transform.transform(
        quiet_engine(), RandomSeries({.texture = test::Texture::noise, .scale = scale}, 1).views);
    for (std::size_t i = 0; i < features.values().size(); i += 3)
      EXPECT_TRUE(std::isnormal(features.values()[i]));
  }
}

TEST(Transform, PartsThatDoNotFitAreRefused) {
  const auto changed = [](const auto& change) {
    TransformParts parts = rising_shapelet();
    change(parts, parts.shapelets[0]);
    return test::input_error_of([&] { const ShapeletTransform transform(parts); });
  };
  using testing::HasSubstr;
  EXPECT_THAT(changed([](auto&, auto& s) { s.dilation = 2; }), HasSubstr("shapelet 0 spans more"));
  EXPECT_THAT(changed([](auto&, auto& s) { s.dilation = SIZE_MAX / 2 + 1; }),
              HasSubstr("spans more"));
  EXPECT_THAT(changed([](auto&, auto& s) { s.channels = {1}; }),
              HasSubstr("a channel that the series lack"));
  EXPECT_THAT(changed([](auto&, auto& s) { s.values[1] = INFINITY; }), HasSubstr("not finite"));
  EXPECT_THAT(changed([](auto&, auto& s) { s.threshold = NAN; }), HasSubstr("threshold"));
  EXPECT_THAT(changed([](auto& parts, auto&) { parts.shapelets.clear(); }), HasSubstr("not 0"));
  EXPECT_THAT(changed([](auto& parts, auto& s) {
                parts.precision = Precision::int16;
                s.normalized = true;
              }),
              HasSubstr("flagged as normalized but is not"));
}

}  // namespace
}  // namespace shapejit
