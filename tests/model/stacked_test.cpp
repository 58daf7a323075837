#include "shapejit/stacked.hpp"

#include <numeric>

#include "model/stacking.hpp"
#include "shapejit/pooled.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"

namespace shapejit {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

constexpr PooledOptions small_stack{.max_shapelets = 96};

std::string file_of_stack(const AnyModel& model) {
  std::string bytes;
  model.serialize([&](std::string_view some) { bytes += some; });
  return bytes;
}

/// Member m sees the class with the probability skills[m], and otherwise a random one.
model::Trials trials_of(const std::vector<double>& skills, std::span<const std::uint32_t> classes) {
  model::Trials trials{
      {}, std::vector<double>(skills.size(), 1), std::vector<double>(classes.size(), 1)};
  Random random(1);
  for (const double skill : skills) {
    Matrix& scores = trials.scores.emplace_back(classes.size(), 3);
    for (double& score : scores.values()) score = random.uniform() - 1;
    for (std::size_t i = 0; i < classes.size(); ++i)
      scores(i, random.uniform() < skill ? classes[i] : random.below(3)) += 1;
  }
  return trials;
}

TEST(StackWeights, FollowTheEvidenceAndDropWhatIsUseless) {
  const Labels labels = test::labels_in_turn(3000, 3);
  const auto weights = model::weights_for_classes(trials_of({0.8, 0, 0.4}, labels.classes),
                                                  std::array{0.4, 50.0, 1.0}, labels.classes);
  EXPECT_GT(weights[0], 2 * weights[2]);
  EXPECT_GT(weights[2], 0.15);
  EXPECT_EQ(weights[1], 0);
  EXPECT_DOUBLE_EQ(weights[0] + weights[2], 1);
}

TEST(StackWeights, AreThePriorWithoutEvidence) {
  model::Trials trials = trials_of({1, 1}, {});
  trials.priors = {3, 1};
  EXPECT_THAT(model::weights_for_classes(trials, std::array{1.0, 1.0}, {}),
              ElementsAre(0.75, 0.25));
  EXPECT_THAT(model::weights_for_targets(trials, Matrix(0, 3)), ElementsAre(0.75, 0.25));
}

TEST(StackWeights, OfIndependentErrorsAreTheirInverseVariances) {
  model::Trials trials{{Matrix(4000, 1), Matrix(4000, 1)}, {1, 1}, std::vector<double>(4000, 1)};
  Random random(2);
  for (const std::size_t m : {0, 1}) {
    for (double& score : trials.scores[m].values())
      score = (m == 0 ? 1e-9 : 2e-9) * (random.uniform() - 0.5);
  }
  EXPECT_NEAR(model::weights_for_targets(trials, Matrix(4000, 1))[0], 0.8, 0.02);
}

TEST(StackCorrections, SilenceAMemberOnAClassThatItDoesNotKnow) {
  const Labels labels = test::labels_in_turn(3000, 3);
  model::Trials trials = trials_of({0.7, 0.7}, labels.classes);
  Random random(4);
  for (std::size_t i = 0; i < 3000; ++i) trials.scores[1](i, 2) = 2 * random.uniform() - 2;
  const auto [gains, offsets] = model::corrections_for(trials, std::array{0.5, 0.5}, labels.classes,
                                                       std::array{0.5, 0.5}, 0.25);
  EXPECT_LT(gains(1, 2), 0.15);
  EXPECT_GT(gains(1, 0), 0.7);
  EXPECT_GT(gains(0, 2), 0.7);
}

TEST(Stack, ClassifiesAlikeAtEveryThreadCountAndAfterSaving) {
  const test::Waves train({.channels = 2, .shortest = 40, .longest = 60});
  const test::Waves others({.channels = 2, .shortest = 40, .longest = 60, .seed = 2});
  test::ProgressLog log;
  const auto model = StackedShapeletClassifier::fit(test::engine_with(log.options(3)),
                                                    train.series(), train.labels, small_stack);
  log.expect_one_run_to_the_end("forest (trees)");
  log.expect_one_run_to_the_end("ridge (convolutions)");
  EXPECT_EQ(others.accuracy_of(model), 1);
  EXPECT_EQ(model.held_out_accuracy(), 1);
  const std::string bytes = file_of_stack(model);
  EXPECT_EQ(bytes,
            file_of_stack(StackedShapeletClassifier::fit(
                test::engine_with({.threads = 1}), train.series(), train.labels, small_stack)));
  const AnyModel loaded = AnyModel::deserialize(bytes);
  EXPECT_EQ(file_of_stack(loaded), bytes);
  const Matrix chances = model.predict_proba(test::engine_with(), others.series());
  const Matrix alone = loaded.predict_proba(test::engine_with(), std::vector{others.series()[7]});
  EXPECT_THAT(alone.values(), ElementsAreArray(chances.row(7)));
}

TEST(Stack, DoesNotDependOnTheOrderOfTheClassNames) {
  for (const std::size_t count : {2, 3}) {
    const test::Waves waves({.count = 25, .classes = count, .noise = 3});
    Labels turned = waves.labels;
    std::ranges::rotate(turned.names, turned.names.end() - 1);
    for (std::uint32_t& k : turned.classes) k = (k + 1) % count;
    const auto scores = [&](const Labels& labels) {
      return AnyModel::fit(test::engine_with(), waves.series(),
                           {.task = Task::classify, .labels = labels, .sorts_classes = true},
                           {small_stack, "stacked"})
          .decision_function(test::engine_with(), waves.series());
    };
    const Matrix usual = scores(waves.labels);
    const Matrix other = scores(turned);
    for (std::size_t i = 0; i < usual.values().size(); ++i)
      EXPECT_NEAR(usual.values()[i], other(i / count, (i + 1) % count), 1e-9);
  }
}

TEST(Stack, ExplainsItsWholeScore) {
  const test::Waves waves({.channels = 2, .noise = 1});
  const Engine engine = test::engine_with();
  const auto model =
      StackedShapeletClassifier::fit(engine, waves.series(), waves.labels, small_stack);
  ASSERT_GT(model.members().size(), 2U);
  const Explanation explanation = model.explain(engine, waves.series()[0], 1);
  test::expect_parts_to_add_up(explanation);
  EXPECT_NEAR(explanation.score, model.decision_function(engine, waves.series())(0, 1), 1e-12);
  const Saliency map = model.saliency(engine, std::vector{waves.series()[0]}, 1)[0];
  EXPECT_NEAR(std::accumulate(map.points.values().begin(), map.points.values().end(), map.rest),
              explanation.score, 1e-9);
}

/// Noise, and a second channel that is a fact. The target peaks where that is in the middle.
struct Cases : test::Waves {
  explicit Cases(std::uint64_t seed)
      : Waves(
            {.count = 120, .classes = 1, .channels = 2, .shortest = 16, .noise = 5, .seed = seed}) {
    std::vector<std::string> text;
    for (std::vector<double>& one : values) {
      const double fact = std::fmod(one[20], 1.0);
      std::ranges::fill(std::span(one).last(16), 70 + 10 * fact);
      targets.push_back(std::abs(fact - 0.5));
      text.emplace_back(targets.back() < 0.25 ? "a" : "b");
    }
    labels = {{"a", "b"}, {}};
    for (const std::string& own : text) labels.classes.push_back(own == "b" ? 1 : 0);
  }
  std::vector<double> targets;
};

TEST(Stack, GivesAConstantChannelToTheTreesAndDropsTheOthers) {
  const Cases train(1);
  const Engine engine = test::engine_with();
  const auto model =
      StackedShapeletClassifier::fit(engine, train.series(), train.labels, small_stack);
  EXPECT_GT(Cases(2).accuracy_of(model), 0.93);
  for (std::size_t i = 0; i < model.shapelet_count(); ++i)
    EXPECT_THAT(model.shapelet(i).channels, ElementsAre(0));
  const std::vector<MemberInfo> members = model.members();
  EXPECT_LT(members.size(), 5U);
  EXPECT_EQ(std::ranges::max(members, {}, &MemberInfo::share).name, "trees");
  EXPECT_GT(model.channel_importance(engine, train.series())[1], 0.8);
}

TEST(Stack, RegressesOnAFactDespiteAWildTarget) {
  Cases train(1);
  train.targets[3] = 1e9;
  const Cases others(2);
  const Engine engine = test::engine_with();
  const auto predicted =
      StackedShapeletRegressor::fit(engine, train.series(), train.targets, small_stack)
          .predict(engine, others.series());
  double error = 0;
  for (std::size_t i = 0; i < predicted.size(); ++i)
    error += std::abs(predicted[i] - others.targets[i]) / 120;
  EXPECT_LT(error, 0.04);  // The mean has 0.125.
}

TEST(Stack, TakesSeriesThatAreOnlyFacts) {
  const std::array values{1.0, 2.0, 1.1, 2.1, 0.9, 1.9, 1.2, 2.2};
  std::vector<SeriesView> series;
  series.reserve(values.size());
  for (const double& value : values) series.emplace_back(&value, 1, 1);
  const Labels labels = test::labels_in_turn(8, 2);
  const auto model = StackedShapeletClassifier::fit(test::engine_with(), series, labels);
  EXPECT_EQ(model.shapelet_count(), 0U);
  EXPECT_EQ(model.predict(test::engine_with(), series), labels.classes);
}

TEST(Stack, RefusesWhatItCannotDoByName) {
  const test::Waves waves({});
  const auto fit = [&](const Answers& answers) {
    AnyModel::fit(test::engine_with(), waves.series(), answers, {small_stack, "stacked"});
  };
  EXPECT_INPUT_ERROR(fit({}), "has no transform");
  EXPECT_INPUT_ERROR(
      StackedShapeletClassifier::fit(test::engine_with(), waves.series(), waves.labels, small_stack)
          .require_updatable(),
      "its trees");
  EXPECT_INPUT_ERROR(fit({.task = Task::classify, .labels = waves.labels, .updatable = true}),
                     "has trees");
  EXPECT_INPUT_ERROR(StackedShapeletClassifier::fit(test::engine_with({.memory_limit = 1 << 20}),
                                                    waves.series(), waves.labels),
                     "memory");
}

}  // namespace
}  // namespace shapejit
