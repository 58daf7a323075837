#include "shapejit/classifier.hpp"

#include <numeric>
#include <thread>

#include "model/parts.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"

namespace shapejit {
namespace {

using test::engine_with;
using test::few_shapelets;
using test::Waves;

Classifier classifier_of(const Waves& waves, const ClassifierOptions& options = few_shapelets()) {
  return Classifier::fit(engine_with(), waves.series(), waves.labels, options);
}

TEST(Classifier, ScoresAreTheLinearModelOfTheFeatures) {
  for (const std::size_t classes : {2, 3, 6}) {
    const Classifier classifier =
        classifier_of(Waves({.count = 48, .classes = classes}), few_shapelets(203));
    const Waves fresh({.classes = classes, .seed = 2});
    EXPECT_GE(fresh.accuracy_of(classifier), 0.9);

    const Matrix features = classifier.transform().transform(engine_with(), fresh.series());
    const Matrix scores = classifier.decision_function(engine_with(), fresh.series());
    const Matrix chances = classifier.predict_proba(engine_with(), fresh.series());
    const auto predicted = classifier.predict(engine_with(), fresh.series());
    const LinearModel& linear = *classifier.members()[0].linear;
    ASSERT_EQ(scores.columns(), classes);
    for (std::size_t i = 0; i < scores.rows(); ++i) {
      const double trust = series::trust_in(fresh.series()[i], classifier.internals().ranges);
      EXPECT_GT(trust, 0.8);
      for (std::size_t k = 0; k < classes; ++k) {
        const double factor = classes == 2 && k == 0 ? -trust : trust;
        EXPECT_NEAR(scores(i, k),
                    factor * test::linear_score(linear, features.row(i), classes == 2 ? 0 : k),
                    1e-10);
      }
      EXPECT_NEAR(std::accumulate(chances.row(i).begin(), chances.row(i).end(), 0.0), 1, 1e-12);
      EXPECT_EQ(chances(i, predicted[i]), std::ranges::max(chances.row(i)));
    }
  }
}

TEST(Classifier, GivesASeriesTheSameBitsInAnyBatchAndOnAnyThread) {
  const Classifier classifier = classifier_of(Waves({.classes = 5}), few_shapelets(1500));
  const Waves fresh({.count = 700, .shortest = 48, .longest = 60, .seed = 2});
  const auto series = fresh.series();
  test::ProgressLog log;
  const Matrix together = classifier.decision_function(engine_with(log.options(2)), series);
  log.expect_one_run_to_the_end("predict");
  EXPECT_EQ(log.fractions.size(), 1U);

  std::vector<std::jthread> threads;
  for (unsigned t = 1; t <= 3; ++t) {
    threads.emplace_back([&, t] {
      for (std::size_t i = t; i < series.size(); i += 41) {
        const Matrix alone =
            classifier.decision_function(engine_with({.threads = t}), {&series[i], 1});
        EXPECT_TRUE(std::ranges::equal(alone.row(0), together.row(i))) << i;
      }
    });
  }
}

TEST(Classifier, ClassifiesAsWellInAnyUnit) {
  const Waves train({.noise = 0.8});
  const Waves fresh({.count = 150, .noise = 0.8, .seed = 2});
  const double usual = fresh.accuracy_of(classifier_of(train, few_shapelets(300)));
  EXPECT_GE(usual, 0.9);
  for (const auto& [factor, offset] : {std::pair{1e-9, 0.0}, {1e9, 0.0}, {1.0, 1e9}}) {
    const Classifier classifier = classifier_of(train.changed(factor, offset), few_shapelets(300));
    EXPECT_NEAR(fresh.changed(factor, offset).accuracy_of(classifier), usual, 0.01);
  }
}

// Every series is a ramp, so every normalized window is the same but for rounding.
TEST(Classifier, DropsDistancesThatAreOnlyRounding) {
  for (const auto& [factor, offset] : {std::pair{1.0, 0.0}, {1e-9, 0.0}, {1.0, 1e9}}) {
    Waves ramps({});
    for (std::size_t i = 0; i < ramps.values.size(); ++i) {
      for (std::size_t t = 0; t < ramps.values[i].size(); ++t) {
        ramps.values[i][t] = static_cast<double>(t) * (0.1 + 0.037 * static_cast<double>(i));
      }
    }
    const Classifier classifier = classifier_of(ramps.changed(factor, offset));
    const Matrix importance = classifier.importance();
    const auto shapelets = classifier.transform().shapelets();
    for (std::size_t i = 0; i < shapelets.size(); ++i) {
      EXPECT_EQ(importance(0, 3 * i) == 0, shapelets[i].normalized) << i;
    }
  }
}

TEST(Classifier, ClassWeightsDecideWhatTheDataLeavesOpen) {
  const Waves flat = Waves({.classes = 2}).changed(0, 5);
  for (const std::uint32_t favourite : {0, 1}) {
    ClassifierOptions options = few_shapelets();
    options.class_weights = {1, 1};
    options.class_weights[favourite] = 3;
    EXPECT_THAT(classifier_of(flat, options).predict(engine_with(), flat.series()),
                testing::Each(favourite));
  }
}

TEST(Classifier, LearnsAClassWithOneMember) {
  const Waves waves({.count = 5});
  EXPECT_EQ(waves.accuracy_of(classifier_of(waves)), 1);
}

TEST(Classifier, ExplainsAPredictionByItsShapelets) {
  for (const std::size_t classes : {2, 3}) {
    ClassifierOptions options = few_shapelets();
    options.transform.normalize_output = classes == 3;
    const Waves waves({.classes = classes});
    const Classifier classifier = classifier_of(waves, options);
    EXPECT_EQ(classifier.importance().rows(), classes);
    const Matrix scores = classifier.decision_function(engine_with(), waves.series());
    for (std::uint32_t i = 0; i < classes; ++i) {
      const Explanation explanation = classifier.explain(engine_with(), waves.series()[i]);
      EXPECT_EQ(explanation.class_index, i);
      EXPECT_EQ(explanation.score, scores(i, i));
      test::expect_parts_to_add_up(explanation);
      ASSERT_EQ(explanation.contributions.size(), classifier.transform().shapelets().size());
      for (const Contribution& part : explanation.contributions) {
        const auto profile = classifier.transform().distance_profile(engine_with(), part.shapelet,
                                                                     waves.series()[i]);
        const double threshold = classifier.transform().shapelets()[part.shapelet].threshold;
        EXPECT_EQ(part.distance, profile.at(part.position));
        EXPECT_EQ(part.distance, std::ranges::min(profile));
        EXPECT_EQ(std::ranges::count_if(profile, [&](double d) { return d < threshold; }),
                  static_cast<std::ptrdiff_t>(part.count));
      }
    }
  }
}

TEST(Classifier, RefusesBadLabelsAndWeights) {
  const Waves waves({.count = 6});
  const auto fit = [&](const Labels& labels, std::vector<double> weights = {}) {
    Classifier::fit(engine_with(), waves.series(), labels, {.class_weights = std::move(weights)});
  };
  EXPECT_INPUT_ERROR(fit(test::labels_in_turn(6, 1)), "only one class, \"c0\"");
  EXPECT_INPUT_ERROR(fit(test::labels_in_turn(5, 2)), "5 labels for 6 series");
  EXPECT_INPUT_ERROR(fit({{"a", "b"}, {0, 1, 2, 0, 0, 0}}), "series 2 has the class index 2");
  EXPECT_INPUT_ERROR(fit(waves.labels, {1, 1}), "2 class weights for 3 classes");
  EXPECT_INPUT_ERROR(fit(waves.labels, {1, -1, 1}), "class \"c1\" is -1");
  EXPECT_INPUT_ERROR(fit(waves.labels, {1, NAN, 1}), "class \"c1\" is nan");
  EXPECT_INPUT_ERROR(fit(waves.labels, {0, 0, 0}), "weights are zero");
  EXPECT_INPUT_ERROR(Classifier::fit(engine_with(), {}, {}), "no training series");
}

TEST(Classifier, RefusesPartsThatDoNotFitTogether) {
  const Classifier good = classifier_of(Waves({}));
  const auto with = [&](const auto& change) {
    model::Parts parts = good.internals();
    model::Head head = *parts.members[0].head;
    change(parts, head);
    parts.members = {{parts.members[0].features, std::make_shared<model::Head>(head)}};
    const AnyModel made(parts);
  };
  EXPECT_INPUT_ERROR(with([](auto& p, auto&) { p.class_names.pop_back(); }),
                     "3 x 300 weights, but needs 1 x 300");
  EXPECT_INPUT_ERROR(with([](auto& p, auto&) { p.schema.channels = 2; }), "series of 2");
  EXPECT_INPUT_ERROR(with([](auto&, auto& h) { h.linear.intercepts.pop_back(); }), "2 intercepts");
  EXPECT_INPUT_ERROR(with([](auto&, auto& h) { h.linear.scales.pop_back(); }), "299 scales");
  EXPECT_INPUT_ERROR(with([](auto&, auto& h) { h.linear.scales[4] = 0; }), "not positive");
  EXPECT_INPUT_ERROR(with([](auto&, auto& h) { h.linear.weights(1, 1) = NAN; }), "not finite");
  EXPECT_INPUT_ERROR(with([](auto&, auto& h) { h.temperature = 0; }), "temperature");
  EXPECT_INPUT_ERROR(const ShapeletTransform other(good),
                     "a classifier of the method rdst, not a transform");
}

}  // namespace
}  // namespace shapejit
