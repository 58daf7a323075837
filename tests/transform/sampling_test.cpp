#include <gmock/gmock.h>

#include <map>
#include <set>

#include "rdst/lengths.hpp"
#include "support/engines.hpp"
#include "support/input_error.hpp"
#include "support/random_series.hpp"
#include "transform/oracle.hpp"

namespace shapejit {
namespace {

using test::RandomSeries;
using testing::ElementsAre;

ShapeletTransform sampled(const RandomSeries& data, const TransformOptions& options,
                          unsigned threads = 1) {
  RunOptions run = test::quiet_engine().run_options();
  run.threads = threads;
  return ShapeletTransform::fit(test::quiet_engine().with(run), data.views, data.classes, options);
}

template <class Property>
std::map<std::size_t, double> shares_of(const ShapeletTransform& transform,
                                        const Property& property) {
  std::map<std::size_t, double> shares;
  for (const Shapelet& shapelet : transform.shapelets()) {
    shares[std::invoke(property, shapelet)] +=
        1 / static_cast<double>(transform.shapelets().size());
  }
  return shares;
}

TEST(Sampling, LengthsFromEachFormOfOption) {
  EXPECT_THAT(requested_lengths({}, 150), ElementsAre(11));
  EXPECT_THAT(requested_lengths({}, 9), ElementsAre(4));
  EXPECT_THAT(requested_lengths({}, 2), ElementsAre(2));
  EXPECT_THAT(requested_lengths({.shapelet_lengths = {7, 0.29, 0.001}}, 100),
              ElementsAre(7, 29, 2));
  EXPECT_THAT(requested_lengths({.shapelet_lengths_bounds = {{4, 0.13}}}, 100),
              ElementsAre(4, 6, 9, 11, 13));
  EXPECT_THAT(
      requested_lengths({.shapelet_lengths_bounds = {{4, 6}}, .lengths_bounds_reduction = 0}, 100),
      ElementsAre(4, 5, 6));
}

TEST(Sampling, DilationsAreLogUniformAndFlagsFollowTheirProbability) {
  const auto transform =
      sampled(RandomSeries({.least_length = 61, .greatest_length = 61}), {.alpha_similarity = 0});
  ASSERT_EQ(transform.shapelets().size(), 10'000U);
  const auto dilations = shares_of(transform, &Shapelet::dilation);
  ASSERT_EQ(dilations.size(), 5U);
  for (const auto& [d, share] : dilations)
    EXPECT_NEAR(share, std::log((d + 1.0) / d) / std::log(6), 0.015) << d;
  EXPECT_NEAR(shares_of(transform, &Shapelet::normalized).at(1), 0.8, 0.015);
}

TEST(Sampling, PrimeDilationsHaveTheirWeights) {
  const auto transform = sampled(RandomSeries({.least_length = 71, .greatest_length = 71}),
                                 {.alpha_similarity = 0, .use_prime_dilations = true});
  const std::map<std::size_t, double> weights{
      {1, 1}, {2, 0.6185}, {3, 0.4670}, {5, 0.3825}, {7, 0.3277}};
  const auto dilations = shares_of(transform, &Shapelet::dilation);
  ASSERT_EQ(dilations.size(), weights.size());
  for (const auto& [d, share] : dilations) EXPECT_NEAR(share, weights.at(d) / 2.7957, 0.015) << d;
}

TEST(Sampling, StartsAreUniformOverSeriesOfUnequalLength) {
  const RandomSeries data({.count = 3, .least_length = 3, .greatest_length = 12}, 3);
  const auto transform =
      sampled(data, {.shapelet_lengths = {3}, .alpha_similarity = 0, .min_length = 3});
  const auto places = shares_of(
      transform, [](const Shapelet& s) { return s.origin->series * 100 + s.origin->start; });
  std::size_t starts = 0;
  for (const SeriesView& view : data.views) starts += view.length() - 2;
  ASSERT_EQ(places.size(), starts);
  for (const auto& [place, share] : places) EXPECT_NEAR(share, 1.0 / starts, 0.012) << place;
}

TEST(Sampling, AShapeletMatchesItsOriginExactly) {
  const RandomSeries data({.channels = 3, .least_length = 30, .greatest_length = 50});
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const auto transform = sampled(data, {.max_shapelets = 200,
                                          .phase_invariance = precision == Precision::float32,
                                          .max_channels = 2,
                                          .min_length = 40,
                                          .precision = precision});
    for (const Shapelet& shapelet : transform.shapelets()) {
      const ShapeletOrigin& origin = *shapelet.origin;
      EXPECT_EQ(
          test::oracle_profile(transform, shapelet, data.views[origin.series]).at(origin.start), 0);
      EXPECT_EQ(origin.class_index, data.classes[origin.series]);
    }
  }
}

TEST(Sampling, ThresholdsLieBetweenThePercentilesOnAnotherSeriesOfTheClass) {
  // Series i has one classmate, and 101 windows, so the percentiles are distances themselves.
  const RandomSeries data({.least_length = 111, .greatest_length = 111});
  for (const Precision precision : {Precision::float64, Precision::int16}) {
    const auto transform =
        sampled(data, {.max_shapelets = 300, .min_length = 22, .precision = precision});
    double total_fraction = 0;
    double counted = 0;
    for (const Shapelet& shapelet : transform.shapelets()) {
      if (shapelet.dilation != 1) continue;
      auto profile =
          test::oracle_profile(transform, shapelet, data.views[(shapelet.origin->series + 2) % 4]);
      std::ranges::sort(profile);
      EXPECT_GE(shapelet.threshold, profile[5]);
      EXPECT_LE(shapelet.threshold, profile[10]);
      total_fraction += (shapelet.threshold - profile[5]) / (profile[10] - profile[5]);
      ++counted;
    }
    EXPECT_NEAR(total_fraction / counted, 0.5, 0.1);
  }
}

TEST(Sampling, SimilarStartsAreRuledOutUntilNoneIsLeft) {
  const RandomSeries data({.least_length = 24, .greatest_length = 24});
  const auto transform = sampled(data, {});
  // Dilation 1 has 14 starts a series, and a shapelet rules out those within 5 points of its own.
  std::map<std::pair<bool, std::size_t>, std::set<int>> starts;
  for (const Shapelet& shapelet : transform.shapelets()) {
    ASSERT_EQ(shapelet.dilation, 1U);
    ASSERT_TRUE((starts[{shapelet.normalized, shapelet.origin->series}]
                     .insert(shapelet.origin->start)
                     .second));
  }
  ASSERT_EQ(starts.size(), 8U);
  for (const auto& [key, taken] : starts) {
    for (int start = 0; start < 14; ++start) {
      const auto near =
          std::ranges::count_if(taken, [&](int other) { return std::abs(other - start) <= 5; });
      EXPECT_TRUE(taken.contains(start) ? near == 1 : near >= 1) << start;
    }
  }
  EXPECT_EQ(transform.transform(test::quiet_engine(), data.views).columns(),
            3 * transform.shapelets().size());
}

TEST(Sampling, WithAlphaOneNoStartIsUsedTwiceOnAChannel) {
  const RandomSeries data({.channels = 3});
  for (const auto max_channels : {std::optional<std::size_t>(), std::optional<std::size_t>(2)}) {
    const auto transform = sampled(data,
                                   {.max_shapelets = 3000,
                                    .shapelet_lengths = {2, 11},
                                    .alpha_similarity = 1,
                                    .max_channels = max_channels},
                                   2);
    std::set<std::array<std::size_t, 5>> used;
    for (const Shapelet& s : transform.shapelets()) {
      for (const std::uint32_t channel : s.channels) {
        ASSERT_TRUE(
            used.insert({s.dilation, s.normalized, s.origin->series, s.origin->start, channel})
                .second);
      }
    }
    EXPECT_GT(transform.shapelets().size(), 500U);
  }
}

TEST(Sampling, ChannelsAreUsedEvenlyAtAnyThreadCount) {
  const RandomSeries data(
      {.count = 60, .channels = 6, .least_length = 100, .greatest_length = 100});
  for (const unsigned threads : {1U, 7U}) {
    const auto transform = sampled(data, {.max_shapelets = 3000, .max_channels = 3}, threads);
    std::array<int, 6> uses{};
    for (const Shapelet& shapelet : transform.shapelets()) {
      for (const std::uint32_t channel : shapelet.channels) ++uses.at(channel);
    }
    for (const int count : uses) EXPECT_NEAR(count, 1000, 100);
    const auto sizes = shares_of(transform, [](const Shapelet& s) { return s.channels.size(); });
    for (std::size_t size = 1; size <= 3; ++size) EXPECT_NEAR(sizes.at(size), 1.0 / 3, 0.03);
  }
}

TEST(Sampling, AShareOfEachClassIsSampledFrom) {
  const auto transform =
      sampled(RandomSeries({.count = 20}), {.max_shapelets = 500, .n_samples = 0.3});
  const auto series = shares_of(transform, [](const Shapelet& s) { return s.origin->series; });
  EXPECT_EQ(series.size(), 6U);
  EXPECT_EQ(std::ranges::count_if(series, [](const auto& entry) { return entry.first % 2 == 0; }),
            3);
}

TEST(Sampling, TheFlatLimitFollowsTheMedianDeviation) {
  const std::vector<double> values{0, 2, 0, 6, 5, 5, 0, 2000};
  const auto transform =
      ShapeletTransform::fit(test::quiet_engine(), view_array(values.data(), 4, 1, 2));
  EXPECT_THAT(transform.parts().flat_limits, ElementsAre(testing::DoubleEq(3e-4)));
}

TEST(Sampling, MostlyZeroSeriesWorkWithEverySeed) {
  const RandomSeries data(
      {.least_length = 30, .greatest_length = 30, .texture = test::Texture::mostly_zero});
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const auto transform = sampled(data, {.max_shapelets = 10, .seed = seed});
    ASSERT_EQ(transform.transform(test::quiet_engine(), data.views),
              test::oracle_features(transform, data.views))
        << seed;
  }
}

TEST(Sampling, ConstantAndTinySeriesWork) {
  const RandomSeries constant({.scale = 0, .offset = 0.1});
  const Matrix features = sampled(constant, {}).transform(test::quiet_engine(), constant.views);
  EXPECT_THAT(features.values(), testing::Each(0.0));
  for (const std::size_t length : {1, 2}) {
    const RandomSeries tiny({.least_length = length, .greatest_length = length});
    const auto transform = sampled(tiny, {});
    EXPECT_EQ(transform.shapelets().size(), 8U);
    EXPECT_EQ(transform.transform(test::quiet_engine(), tiny.views),
              test::oracle_features(transform, tiny.views));
  }
}

TEST(Sampling, BadOptionsAreNamed) {
  const RandomSeries data({});
  EXPECT_INPUT_ERROR(sampled(data, {.max_shapelets = 0}), "max_shapelets must be from 1");
  EXPECT_INPUT_ERROR(sampled(data, {.max_shapelets = SIZE_MAX}), "max_shapelets must be from 1");
  for (const double length : {0.0, 1.0, 2.5, -3.0, 1e9, std::nan("")}) {
    EXPECT_INPUT_ERROR(sampled(data, {.shapelet_lengths = {length}}), "shapelet_lengths must be");
  }
  EXPECT_INPUT_ERROR(sampled(data, {.shapelet_lengths = {61}}),
                     "do not fit in the median series, of 60");
  EXPECT_INPUT_ERROR(sampled(data, {.shapelet_lengths_bounds = {{9, 5}}}), "ascending order");
  EXPECT_INPUT_ERROR(sampled(data, {.proba_normalization = std::nan("")}), "proba_normalization");
  EXPECT_INPUT_ERROR(sampled(data, {.threshold_percentiles = {10, 5}}), "ascending order");
  EXPECT_INPUT_ERROR(sampled(data, {.alpha_similarity = 1.5}), "alpha_similarity");
  EXPECT_INPUT_ERROR(sampled(data, {.max_channels = 0}), "max_channels");
  EXPECT_INPUT_ERROR(sampled(data, {.n_samples = 0}), "n_samples");
  EXPECT_INPUT_ERROR(sampled(data, {.min_length = 1}), "min_length");
}

}  // namespace
}  // namespace shapejit
