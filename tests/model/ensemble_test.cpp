#include "shapejit/ensemble.hpp"

#include <complex>
#include <numbers>

#include "base/hash.hpp"
#include "model/parts.hpp"
#include "model/probabilities.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"
#include "views/fourier.hpp"
#include "views/views.hpp"

namespace shapejit {
namespace {

EnsembleClassifier ensemble_of(const test::Waves& waves,
                               const ClassifierOptions& options = test::few_shapelets()) {
  return EnsembleClassifier::fit(test::engine_with(), waves.series(), waves.labels, options);
}

std::vector<double> power_of_noise(std::size_t length, std::vector<double>& values) {
  Random random(length);
  values.resize(length);
  for (double& value : values) value = random.uniform() - 0.5;
  std::vector<double> power(length / 2 + 1);
  views::PowerSpectrum(length).add(values, power);
  return power;
}

TEST(PowerSpectrum, IsTheDiscreteFourierTransformAtEveryKindOfLength) {
  for (const std::size_t length : {2, 3, 4, 5, 7, 14, 60, 97, 128, 251, 100'003}) {
    std::vector<double> values;
    const std::vector<double> power = power_of_noise(length, values);
    for (std::size_t k = 0; k < power.size(); k += length / 7 + 1) {
      std::complex<double> sum = 0;
      for (std::size_t t = 0; t < length; ++t) {
        const double turns = static_cast<double>(k * t % length) / static_cast<double>(length);
        sum += values[t] * std::polar(1.0, -2 * std::numbers::pi * turns);
      }
      EXPECT_NEAR(power[k], std::norm(sum), 1e-12 * static_cast<double>(length)) << length;
    }
  }
}

TEST(PowerSpectrum, HasTheSameBitsOnEveryMachine) {
  std::string bytes;
  for (const std::size_t length : {120, 251}) {
    std::vector<double> values;
    const std::vector<double> power = power_of_noise(length, values);
    bytes.append(reinterpret_cast<const char*>(power.data()), power.size() * sizeof(double));
  }
  EXPECT_EQ(digest_of(bytes).hex(), "dadcb72f84859c7587e3221ac4888175");
}

TEST(Periodogram, PutsAFrequencyInTheSameBinAtAnyLength) {
  const RunOptions run{.threads = 1};
  for (const std::size_t length : {40, 64, 101, 640}) {
    std::vector<double> wave(length);
    for (std::size_t t = 0; t < length; ++t) {
      wave[t] = 100 + 3 * std::cos(2 * std::numbers::pi * static_cast<double>(t) / 8);
    }
    const SeriesView series(wave);
    const views::ViewedSeries viewed({run, "view"}, {View::periodogram, {64, 1}}, {&series, 1});
    const SeriesView& seen = viewed.series()[0];
    ASSERT_EQ(seen.length(), 33U);
    double total = 0;
    for (std::size_t k = 0; k < 33; ++k) {
      EXPECT_LE(seen(0, k), seen(0, 8)) << length;
      total += seen(0, k) / 64;
    }
    // By Parseval's theorem, the density adds up to the variance.
    EXPECT_NEAR(total, 4.5, 0.05) << length;
  }
}

TEST(Ensemble, VotesByTheFourthPowerOfAccuracy) {
  const test::Waves train({.channels = 2, .shortest = 40, .longest = 70, .noise = 1.5});
  const test::Waves fresh({.channels = 2, .shortest = 40, .longest = 200, .noise = 1.5, .seed = 2});
  test::ProgressLog log;
  const auto ensemble = EnsembleClassifier::fit(test::engine_with(log.options()), train.series(),
                                                train.labels, test::few_shapelets());
  const Matrix votes = ensemble.predict_proba(test::engine_with(log.options()), fresh.series());
  for (const char* stage : {"ridge (raw)", "ridge (periodogram)", "predict"}) {
    log.expect_one_run_to_the_end(stage);
  }
  EXPECT_GE(fresh.accuracy_of(ensemble), 0.8);

  const SeriesView series = fresh.series()[4];
  std::vector<double> expected(3);
  double total = 0;
  ASSERT_EQ(ensemble.members().size(), 3U);
  const Matrix features = ensemble.transform(test::engine_with(), {&series, 1});
  for (std::size_t first = 0; const MemberInfo& member : ensemble.members()) {
    Matrix chances(1, 3);
    for (std::size_t k = 0; k < 3; ++k)
      chances(0, k) =
          test::linear_score(*member.linear, features.row(0).subspan(first, member.features), k);
    first += member.features;
    model::apply_softmax(chances, 1);
    const double weight = std::pow(member.held_out_accuracy, 4);
    for (std::size_t k = 0; k < 3; ++k) expected[k] += weight * chances(0, k);
  }
  for (double& vote : expected)
    total += vote = std::pow(vote, 1 / ensemble.internals().vote_temperature);
  for (std::size_t k = 0; k < 3; ++k) EXPECT_NEAR(votes(4, k), expected[k] / total, 1e-12);
  EXPECT_EQ(ensemble.seen_by(test::engine_with(), 100, series)(1, 5), series(1, 6) - series(1, 5));

  const Explanation explanation = ensemble.explain(test::engine_with(), series);
  EXPECT_EQ(explanation.class_index, model::best_classes(votes)[4]);
  EXPECT_THAT(
      explanation.contributions,
      testing::Contains(testing::Field(&Contribution::shapelet, testing::Ge(200))).Times(100));
  test::expect_parts_to_add_up(explanation);
}

TEST(Ensemble, EveryViewLearnsAsWellInAnyUnit) {
  const test::Waves waves({.count = 60, .noise = 0.8});
  ClassifierOptions options = test::few_shapelets();
  const EnsembleClassifier usual = ensemble_of(waves);
  for (const auto& [factor, offset] : {std::pair{1.0, 1e9}, {1e-12, 0.0}, {1e12, 0.0}}) {
    if (offset == 0) options.transform.precision = Precision::float32;
    const EnsembleClassifier changed = ensemble_of(waves.changed(factor, offset), options);
    for (std::size_t m = 0; m < 3; ++m) {
      EXPECT_NEAR(changed.members()[m].held_out_accuracy, usual.members()[m].held_out_accuracy,
                  0.02);
    }
  }
}

TEST(Ensemble, TakesSeriesOfTwoPointsAndOfOne) {
  test::Waves pairs({.count = 20, .classes = 2, .shortest = 2});
  for (std::size_t i = 1; i < 20; i += 2) pairs.values[i][1] += 5;
  const EnsembleClassifier ensemble = ensemble_of(pairs);
  EXPECT_EQ(pairs.accuracy_of(ensemble), 1);

  const test::Waves points({.count = 4, .shortest = 1});
  EXPECT_EQ(ensemble.predict(test::engine_with(), points.series()).size(), 4U);
}

TEST(Ensemble, CutsShapeletLengthsToItsShorterViews) {
  ClassifierOptions options = test::few_shapelets(10);
  options.transform.shapelet_lengths = {12};
  const EnsembleClassifier ensemble = ensemble_of(test::Waves({.shortest = 12}), options);
  std::vector<std::size_t> lengths;
  for (std::size_t first = 0; const MemberInfo& member : ensemble.members()) {
    lengths.push_back(ensemble.shapelet(first).length());
    first += member.shapelets;
  }
  EXPECT_THAT(lengths, testing::ElementsAre(12, 11, 7));
}

TEST(Ensemble, RefusesMembersThatDoNotFitTogether) {
  const EnsembleClassifier good = ensemble_of(test::Waves({}));
  const auto with = [&](const auto& change) {
    model::Parts parts = good.internals();
    change(parts.members);
    const AnyModel made(parts);
  };
  const auto two = ensemble_of(test::Waves({.classes = 2})).internals().members[0];
  const auto block = two.features.blocks()[0].block;
  EXPECT_INPUT_ERROR(with([](auto& all) { all.clear(); }), "cannot have 0 members");
  EXPECT_INPUT_ERROR(with([&](auto& all) { all[1] = {two.features, two.head}; }), "but needs 3 x");
  EXPECT_INPUT_ERROR(with([](auto& all) { all[1].weight = -1; }), "the weight -1");
  EXPECT_INPUT_ERROR(with([](auto& all) { all[1].head = nullptr; }), "has no head");
  EXPECT_INPUT_ERROR(detail::FeatureSet({{{View::periodogram, {1ULL << 40, 1}}, block}}),
                     "segments have");
}

}  // namespace
}  // namespace shapejit
