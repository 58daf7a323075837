#include "model/costs.hpp"

#include "model/probabilities.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"

namespace shapejit {
namespace {

TEST(Costs, ThoseTunedOnTrueProbabilitiesAreTheBestInTheory) {
  // Accuracy wants equal costs, and balanced accuracy those inverse to the classes' shares.
  Random random(1);
  Matrix probabilities(20'000, 2);
  std::vector<std::uint32_t> truth;
  for (std::size_t i = 0; i < probabilities.rows(); ++i) {
    const double rare = std::pow(random.uniform(), 7);  // Its mean is 1/8.
    probabilities(i, 0) = 1 - rare;
    probabilities(i, 1) = rare;
    truth.push_back(random.uniform() < rare ? 1 : 0);
  }
  const auto ratio_for = [&](const std::string& metric) {
    const model::Costs costs =
        model::tune_costs(metric, probabilities, truth, std::vector<double>(truth.size(), 1));
    return costs.values[1] / costs.values[0];
  };
  EXPECT_NEAR(std::log(ratio_for("accuracy")), 0, 0.3);
  EXPECT_NEAR(std::log(ratio_for("balanced_accuracy")), std::log(7), 0.3);
  EXPECT_THAT(ratio_for("f1_macro"), testing::AllOf(testing::Gt(1), testing::Lt(3)));
}

TEST(Costs, ChangeTheAnswersAndNotTheProbabilities) {
  const test::Waves waves({.noise = 4});
  const test::Waves others({.count = 60, .noise = 4, .seed = 2});
  const Engine engine = test::engine_with();
  for (const char* method : {"pooled", "ensemble"}) {
    const AnyModel plain = AnyModel::fit(engine, waves.series(), {Task::classify, waves.labels},
                                         Recipe(method, R"({"max_shapelets": 30})"));
    const AnyModel model = plain.with_costs({1, 6, 2});
    Matrix losses = model.predict_proba(engine, others.series());
    EXPECT_EQ(losses, plain.predict_proba(engine, others.series()));
    for (std::size_t i = 0; i < losses.values().size(); ++i)
      losses.values()[i] *= model.costs()[i % 3];
    const std::vector<std::uint32_t> answers = model.predict_classes(engine, others.series());
    EXPECT_EQ(answers, model::best_classes(losses));
    EXPECT_NE(answers, plain.predict_classes(engine, others.series()));
  }
}

TEST(Costs, BadOnesAreRefusedBeforeTheFit) {
  const test::Waves waves({});
  const auto fit = [&](std::vector<double> costs, const std::string& metric = "") {
    return AnyModel::fit(test::engine_with(), waves.series(),
                         {.task = Task::classify,
                          .labels = waves.labels,
                          .costs = std::move(costs),
                          .cost_metric = metric},
                         Recipe());
  };
  EXPECT_INPUT_ERROR(fit({1, 2}), "2 costs for 3 classes");
  EXPECT_INPUT_ERROR(fit({1, 0, 1}), "the cost of class \"c1\" is 0");
  EXPECT_INPUT_ERROR(fit({1, 1, NAN}), "the cost of class \"c2\"");
  EXPECT_INPUT_ERROR(fit({}, "f1"), "f1_macro");
  EXPECT_INPUT_ERROR(fit({1, 1, 1}, "accuracy"), "not both");
  EXPECT_INPUT_ERROR(
      AnyModel::fit(test::engine_with(), waves.series(),
                    {.task = Task::regress, .targets = waves.periods, .cost_metric = "accuracy"},
                    Recipe()),
      "only a classifier");
}

}  // namespace
}  // namespace shapejit
