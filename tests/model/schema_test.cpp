#include <numbers>
#include <numeric>

#include "shapejit/shapejit.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit {
namespace {

using test::engine_with;

/// Waves of 2 and of 8 Hz in turn on the channel "wave", beside noise and a constant.
Dataset recorded(const std::vector<std::string>& names, double hertz = 50, double seconds = 1) {
  const auto length = static_cast<std::size_t>(hertz * seconds);
  Dataset data{.channels = names.size(), .lengths = std::vector(24, length)};
  for (std::size_t i = 0; i < 24; ++i) {
    data.labels.emplace_back(i % 2 == 0 ? "2" : "8");
    for (const std::string& name : names) {
      Random random(i);
      for (std::size_t t = 0; t < length; ++t) {
        const double turns = (i % 2 == 0 ? 2 : 8) * static_cast<double>(t) / hertz;
        const double wave = std::sin(2 * std::numbers::pi * turns + static_cast<double>(i));
        data.values.push_back(name == "wave"    ? wave
                              : name == "noise" ? 0.01 * random.uniform()
                                                : 7);
      }
    }
  }
  data.schema = std::make_shared<Schema>(Schema{names.size(), names, {}, 1 / hertz});
  return data;
}

class Schemas : public testing::TestWithParam<const char*> {
 protected:
  /// It has been through a file.
  static AnyModel fitted(SeriesBatch series, const std::vector<std::string>& labels) {
    const test::TemporaryDirectory folder;
    AnyModel::fit(engine_with(), series, {Task::classify, Labels::from_text(labels)},
                  Recipe(GetParam(), R"({"max_shapelets": 300})"))
        .save(folder.path() / "model");
    return AnyModel::load(folder.path() / "model");
  }

  const Engine engine = engine_with();
  const Dataset train = recorded({"wave", "noise"});
  const AnyModel model = fitted(train.series(), train.labels);
  const std::vector<std::uint32_t> truth = Labels::from_text(train.labels).classes;
};

TEST_P(Schemas, ChannelsAreMatchedByNameInEveryCall) {
  const Dataset other = recorded({"noise", "spare", "wave"});
  EXPECT_EQ(model.predict_proba(engine, other.series()),
            model.predict_proba(engine, train.series()));
  EXPECT_EQ(model.transform(engine, other.series()), model.transform(engine, train.series()));
  EXPECT_EQ(model.channel_importance(engine, other.series()),
            model.channel_importance(engine, train.series()));
  EXPECT_EQ(model.explain(engine, other.series()[1]).score,
            model.explain(engine, train.series()[1]).score);
  EXPECT_EQ(model.distance_profile(engine, 5, other.series()[1]),
            model.distance_profile(engine, 5, train.series()[1]));
  const Matrix usual = model.saliency(engine, train.series())[0].points;
  const Matrix moved = model.saliency(engine, other.series())[0].points;
  EXPECT_THAT(moved.row(2), testing::ElementsAreArray(usual.row(0)));
  EXPECT_THAT(moved.row(1), testing::Each(0));
  EXPECT_INPUT_ERROR(model.predict_classes(engine, recorded({"wave", "spare"}).series()),
                     "series 0: the channel 'noise' is missing");
}

TEST_P(Schemas, AnErrorNamesTheChannelAndThePointAsTheyWereGiven) {
  Dataset other = recorded({"noise", "wave"}, 100);
  other.values[200 + 100 + 71] = NAN;
  EXPECT_INPUT_ERROR(model.predict_classes(engine, other.series()),
                     "series 1, channel 1, point 71");
}

TEST_P(Schemas, OtherRatesAreBroughtToTheModels) {
  for (const double hertz : {30, 64, 200, 1000}) {
    const Dataset other = recorded({"wave", "noise"}, hertz);
    EXPECT_EQ(model.predict_classes(engine, other.series()), truth) << hertz;
    const Saliency map = model.saliency(engine, other.series())[0];
    EXPECT_EQ(map.points.columns(), hertz);
    const auto points = map.points.values();
    EXPECT_NEAR(std::accumulate(points.begin(), points.end(), map.rest), map.score, 1e-9);
  }
  EXPECT_INPUT_ERROR(model.predict_classes(engine, recorded({"wave", "noise"}, 10).series()),
                     "the time step is 0.1 s, but the model's is 0.02 s");
  EXPECT_INPUT_ERROR(model.predict_classes(engine, recorded({"wave", "noise"}, 200, 0.25).series()),
                     "13 points once its time step of 0.005 s is brought to 0.02 s");
}

TEST_P(Schemas, TrainingSeriesOfSeveralRatesAreTreatedAlike) {
  const Dataset fast = recorded({"noise", "wave"}, 200);
  std::vector<SeriesView> mixed = train.series();
  for (std::size_t i = 1; i < mixed.size(); i += 2) mixed[i] = fast.series()[i];
  const AnyModel own = fitted(mixed, train.labels);
  EXPECT_EQ(own.schema(), model.schema());
  EXPECT_EQ(own.predict_classes(engine, train.series()), truth);
}

TEST_P(Schemas, LengthsFarFromTheTrainingSeriesAreRefused) {
  const auto predict = [&](const AnyModel& own, double seconds) {
    own.predict_classes(engine, recorded({"wave", "noise"}, 50, seconds).series());
  };
  EXPECT_INPUT_ERROR(
      predict(model, 0.04),
      "series 0 has 2 points, but the model was trained on 50, and takes from 17 to 150");
  EXPECT_INPUT_ERROR(predict(model, 4), "has 200 points");
  EXPECT_NO_THROW(predict(model, 0.5));
  EXPECT_NO_THROW(predict(model, 2));
  const test::Waves ragged({.count = 24, .channels = 2, .shortest = 10, .longest = 100});
  EXPECT_NO_THROW(predict(fitted(ragged.series(), train.labels), 0.04));
}

TEST_P(Schemas, NamedPointsMustBeInOrder) {
  const auto with_points = [&](std::vector<std::string> names) {
    Dataset data = train;
    data.schema = std::make_shared<Schema>(Schema{2, {}, std::move(names)});
    return data;
  };
  const AnyModel own = fitted(with_points({"t0", "t1", "t2"}).series(), train.labels);
  EXPECT_INPUT_ERROR(own.predict_classes(engine, with_points({"t0", "t2", "t1"}).series()),
                     "its point 2 is named 't2', but the model's is 't1'");
  EXPECT_EQ(own.predict_classes(engine, with_points({"a", "b", "c"}).series()), truth);
}

INSTANTIATE_TEST_SUITE_P(, Schemas, testing::Values("pooled", "rdst", "ensemble"));

TEST(Rdst, SpansFollowTheMedianLength) {
  test::Waves waves({.count = 9, .shortest = 60});
  waves.values[0].resize(12);
  const auto transform =
      ShapeletTransform::fit(engine_with(), waves.series(), {}, {.max_shapelets = 50});
  EXPECT_EQ(transform.parts().min_length, 60U);
  EXPECT_THAT(transform.shapelets(),
              testing::Contains(testing::Property(&Shapelet::span, testing::Gt(12))));
}

}  // namespace
}  // namespace shapejit
