// A kind of block that the library does not know, beside the pooled ones.
#include <numeric>

#include "model/parts.hpp"
#include "registry/registry.hpp"
#include "support/input_error.hpp"
#include "support/problems.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit {
namespace {

std::shared_ptr<const detail::Block> load_means(ChunkReader& in);
constexpr detail::BlockKind means_kind{"means", load_means};

/// The mean of each channel.
class Means : public detail::Block {
 public:
  explicit Means(std::size_t channels) : channels_(channels) {}

  const detail::BlockKind& kind() const override { return means_kind; }
  std::size_t channels() const override { return channels_; }
  std::size_t columns() const override { return channels_; }
  void save(ChunkWriter& out) const override { out.integer(channels_); }

  void name_columns(std::size_t, std::vector<std::string>& names) const override {
    for (std::size_t c = 0; c < channels_; ++c) names.push_back(fmt::format("mean{}", c));
  }

  void compute(const Engine&, SeriesBatch series, detail::FeatureRows rows) const override {
    for (std::size_t i = 0; i < series.size(); ++i) {
      for (std::size_t c = 0; c < channels_; ++c) {
        const double mean = series[i].visit(c, [](auto values) {
          return std::accumulate(values.begin(), values.end(), 0.0) /
                 static_cast<double>(values.size());
        });
        std::visit([&](auto* first) { first[i * rows.stride + c] = mean; }, rows.first);
      }
    }
  }

 private:
  std::size_t channels_;
};

std::shared_ptr<const detail::Block> load_means(ChunkReader& in) {
  return std::make_shared<Means>(in.integer());
}

/// The means stand first, so that no column of a shapelet is where it would be without them.
std::vector<detail::Candidate> sample(const Engine& engine, SeriesBatch series,
                                      std::span<const std::uint32_t> classes, const Json& options) {
  // On the difference alone, the pooled shapelets cannot see a level.
  const auto pooled = registry::method_named("pooled").sample(engine, series, classes, options);
  return {{detail::FeatureSet(
      {{{}, std::make_shared<Means>(series[0].channels())}, pooled[0].features.blocks()[1]})}};
}

Recipe toy_recipe() {
  static const detail::Method* const method = [] {
    static detail::Method own = registry::method_named("pooled");
    own.info.name = "toy";
    own.sample = sample;
    registry::add(own);
    registry::add(means_kind);
    return &own;
  }();
  return Recipe(method->info.name, R"({"max_shapelets": 24})");
}

/// The same waves in both classes, but at other levels.
test::Waves levels(std::uint64_t seed) {
  test::Waves waves({.count = 200, .classes = 1, .channels = 2, .seed = seed});
  waves.labels = test::labels_in_turn(200, 2);
  for (std::size_t i = 1; i < 200; i += 2) {
    for (double& value : waves.values[i]) value += 1;
  }
  return waves;
}

TEST(ToyBlock, IsFittedSavedLoadedAndPredictedWithBesideAPooledBlock) {
  const Engine engine = test::engine_with();
  const test::Waves train = levels(1);
  const test::Waves fresh = levels(2);
  const AnyModel fitted =
      AnyModel::fit(engine, train.series(), {Task::classify, train.labels}, toy_recipe());
  const test::TemporaryDirectory folder;
  fitted.save(folder.path() / "model");
  const AnyModel model = AnyModel::load(folder.path() / "model");

  EXPECT_EQ(model.predict_classes(engine, fresh.series()), fresh.labels.classes);
  EXPECT_EQ(model.predict_proba(engine, fresh.series()),
            fitted.predict_proba(engine, fresh.series()));
  ASSERT_EQ(model.shapelet_count(), 8U);
  EXPECT_EQ(model.feature_count(), 18U);
  EXPECT_EQ(model.feature_names().at(1), "mean1");
  EXPECT_EQ(model.feature_names().at(2), "shapelet0_distance");
  EXPECT_EQ(model.view_of(0), View::difference);

  const SeriesView series = fresh.series()[1];
  const Matrix features = model.transform(engine, {&series, 1});
  const Explanation explanation = model.explain(engine, series);
  test::expect_parts_to_add_up(explanation);
  for (const Contribution& part : explanation.contributions)
    EXPECT_EQ(part.distance, features(0, 2 + 2 * part.shapelet));
  const Saliency map = model.saliency(engine, {&series, 1})[0];
  EXPECT_NEAR(map.rest, explanation.score, 0.5 * explanation.score);

  EXPECT_INPUT_ERROR(model.c_source("toy"), "the C code lacks its means features");
  const AnyModel pruned = model.prune(engine, train.series(), Answers{.labels = train.labels}, 99);
  EXPECT_EQ(pruned.method(), "pooled");
  EXPECT_EQ(pruned.feature_count(), 16U);
  EXPECT_NO_THROW(pruned.c_source("toy"));
}

}  // namespace
}  // namespace shapejit
