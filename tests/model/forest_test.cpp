#include "forest/fit_forest.hpp"

#include "support/input_error.hpp"
#include "support/problems.hpp"

namespace shapejit::forest {
namespace {

/// Uniform noise, until a test changes some of it.
struct Grove {
  Grove(std::size_t rows, std::size_t width)
      : columns(width), features(rows * width), weights(rows, 1) {
    Random random(rows);
    for (float& value : features) value = static_cast<float>(random.uniform());
  }

  float& at(std::size_t i, std::size_t j) { return features[i * columns + j]; }

  ForestFit fit(unsigned threads = 2) const {
    const RunOptions run{.threads = threads};
    const std::size_t count = classes.empty() ? 0 : std::ranges::max(classes) + 1;
    return fit_forest({run, "trees"}, {run, {}}, columns,
                      {classes, count, targets, weights, hold_outs, {}, {}, facts},
                      [&](const Stage&, std::span<const std::size_t> rows, float* out) {
                        for (const std::size_t i : rows)
                          out = std::copy_n(&features[i * columns], columns, out);
                      });
  }

  /// Of two classes.
  double held_out_accuracy() const {
    const ForestFit own = fit();
    double right = 0;
    for (std::size_t at = 0; const std::size_t i : own.held_out_rows)
      right += (own.held_out_scores(at++, 0) > 0) == (classes[i] == 1) ? 1 : 0;
    return right / static_cast<double>(weights.size());
  }

  std::size_t columns;
  std::vector<float> features;
  std::vector<double> weights;
  std::vector<std::uint32_t> classes;
  Matrix targets;
  HoldOuts hold_outs;
  std::size_t facts = 0;
};

std::string bytes_of(const Forest& forest) {
  std::string bytes;
  ChunkWriter::write([&](ChunkWriter& out) { forest.save(out); },
                     [&](std::string_view some) { bytes += some; });
  return bytes;
}

Grove crossed_grove() {
  Grove grove(300, 4);
  for (std::size_t i = 0; i < 300; ++i)
    grove.classes.push_back((grove.at(i, 0) > 0.5) != (grove.at(i, 1) > 0.5));
  return grove;
}

TEST(Forest, LearnsWhatNoLineSeparatesDespiteWildValues) {
  Grove grove = crossed_grove();
  EXPECT_GT(grove.held_out_accuracy(), 0.9);
  grove.at(0, 0) = 1e20F;
  grove.at(1, 1) = -1e20F;
  EXPECT_GT(grove.held_out_accuracy(), 0.9);
}

TEST(Forest, IsTheSameAtEveryThreadCount) {
  const Grove grove = crossed_grove();
  EXPECT_EQ(bytes_of(grove.fit(1).forest), bytes_of(grove.fit(5).forest));
}

TEST(Forest, HoldsOutWholeGroups) {
  // The features tell the group, and only the group tells the class.
  Grove grove(500, 8);
  for (std::size_t i = 0; i < 500; ++i) {
    grove.classes.push_back(i / 5 % 2);
    for (std::size_t j = 0; i % 5 != 0 && j < 8; ++j) grove.at(i, j) = grove.at(i - 1, j);
  }
  EXPECT_GT(grove.held_out_accuracy(), 0.99);
  for (std::size_t i = 0; i < 500; i += 5)
    grove.hold_outs.sets.push_back({{i, i + 1, i + 2, i + 3, i + 4}, 5});
  EXPECT_LT(grove.held_out_accuracy(), 0.7);
}

TEST(Forest, DoesNotLetNoiseDrownAFact) {
  Grove grove(60, 6000);
  for (std::size_t i = 0; i < 60; ++i) grove.classes.push_back(grove.at(i, 5999) > 0.5);
  EXPECT_LT(grove.held_out_accuracy(), 0.85);
  grove.facts = 1;
  EXPECT_GT(grove.held_out_accuracy(), 0.94);
}

TEST(Forest, IgnoresSeriesWithoutWeightAndFollowsTheOthers) {
  // No feature tells the series apart, so the prediction is their weighted mean.
  Grove grove(40, 2);
  std::ranges::fill(grove.features, 1);
  grove.targets = Matrix(40, 1);
  for (std::size_t i = 0; i < 40; ++i) {
    grove.targets(i, 0) = i < 10 ? 1000 : i < 25 ? 0 : 4;
    grove.weights[i] = i < 10 ? 0 : i < 25 ? 1 : 3;
  }
  double predicted = 0;
  grove.fit().forest.predict(grove.features.data(), 1, &predicted);
  EXPECT_NEAR(predicted, 3, 0.05);
}

TEST(Forest, RegressesSeveralTargets) {
  Grove grove(300, 3);
  grove.targets = Matrix(300, 2);
  for (std::size_t i = 0; i < 300; ++i) {
    grove.targets(i, 0) = 1e9 + std::abs(grove.at(i, 0) - 0.5);
    grove.targets(i, 1) = grove.at(i, 1) / 2;
  }
  const ForestFit fit = grove.fit();
  for (const std::size_t k : {0, 1}) {
    double error = 0;
    for (std::size_t i = 0; i < 300; ++i)
      error += std::abs(fit.held_out_scores(i, k) - grove.targets(i, k)) / 300;
    EXPECT_LT(error, 0.03);
  }
}

TEST(Forest, HasABoundedSize) {
  for (const std::size_t targets : {0, 1, 100})
    EXPECT_LE(most_bytes(10'000'000, targets), 48U << 20);
}

TEST(Forest, IsLoadedOnlyIfEveryPathEnds) {
  Forest forest = crossed_grove().fit().forest;
  EXPECT_EQ(bytes_of(Forest::load({"TREE", bytes_of(forest)})), bytes_of(forest));
  for (const Node bad : {Node{0, 0}, Node{0, 1U << 30}, Node{4 << 8, 1}, Node{Node::leaf, 2}}) {
    forest.trees[7].nodes[0] = bad;
    EXPECT_INPUT_ERROR(Forest::load({"TREE", bytes_of(forest)}), "invalid tree");
  }
}

}  // namespace
}  // namespace shapejit::forest
