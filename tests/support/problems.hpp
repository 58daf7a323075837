#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "shapejit/classifier.hpp"

// Small problems for the tests of the models.
namespace shapejit::test {

/// One engine for the process, so that a kernel is loaded once.
inline Engine engine_with(RunOptions run = {.threads = 2}) {
  static const Engine shared;
  return shared.with(std::move(run));
}

inline ClassifierOptions few_shapelets(std::size_t count = 100) {
  return {.transform = {.max_shapelets = count}};
}

inline Labels labels_in_turn(std::size_t count, std::size_t classes) {
  std::vector<std::string> text;
  text.reserve(count);
  for (std::size_t i = 0; i < count; ++i) text.push_back("c" + std::to_string(i % classes));
  return Labels::from_text(text);
}

/// Noisy sawtooth waves, whose period is 4 for the first class and 3 more for each further one.
struct Waves {
  struct Shape {
    std::size_t count = 30;
    std::size_t classes = 3;
    std::size_t channels = 1;
    std::size_t shortest = 48;
    std::size_t longest = shortest;
    double noise = 0.3;
    std::uint64_t seed = 1;
  };

  explicit Waves(const Shape& shape)
      : channels(shape.channels), labels(labels_in_turn(shape.count, shape.classes)) {
    Random random(shape.seed);
    for (std::size_t i = 0; i < shape.count; ++i) {
      const std::size_t period = 4 + 3 * (i % shape.classes);
      const std::size_t length = shape.shortest + random.below(shape.longest - shape.shortest + 1);
      const std::size_t phase = random.below(period);
      std::vector<double>& one = values.emplace_back(channels * length);
      for (std::size_t t = 0; t < one.size(); ++t) {
        one[t] = static_cast<double>((t + phase) % period) / static_cast<double>(period) +
                 shape.noise * random.uniform();
      }
      periods.push_back(static_cast<double>(period));
    }
  }

  Waves changed(double factor, double offset) const {
    Waves copy = *this;
    for (auto& one : copy.values) {
      for (double& value : one) value = value * factor + offset;
    }
    return copy;
  }

  std::vector<SeriesView> series() const {
    std::vector<SeriesView> views;
    views.reserve(values.size());
    for (const auto& one : values) views.emplace_back(one.data(), channels, one.size() / channels);
    return views;
  }

  template <class Model>
  double accuracy_of(const Model& model) const {
    const auto predicted = model.predict(engine_with(), series());
    double right = 0;
    for (std::size_t i = 0; i < predicted.size(); ++i) right += predicted[i] == labels.classes[i];
    return right / static_cast<double>(predicted.size());
  }

  std::size_t channels;
  Labels labels;
  std::vector<std::vector<double>> values;
  std::vector<double> periods;
};

/// Correlated features in several units, which say something about the class i % classes. Column 1
/// is constant.
inline Matrix feature_table(std::size_t rows, std::size_t columns, std::size_t classes) {
  Random random(rows + columns);
  Matrix table(rows, columns);
  for (std::size_t i = 0; i < rows; ++i) {
    const double common = 3 * random.uniform();
    for (std::size_t j = 0; j < columns; ++j) {
      const double signal = j % classes == i % classes ? 0.3 : 0;
      table(i, j) = (common + signal + random.uniform()) * static_cast<double>(1 + j % 7 * 100);
    }
    table(i, 1) = 0.1;
  }
  return table;
}

inline double bounded(double z, double bound) {
  const double t = std::clamp(z, -bound, bound);
  return bound == 0 ? z : t - t * t * t / (3 * bound * bound);
}

/// The formula that LinearModel states.
inline double linear_score(const LinearModel& linear, std::span<const double> row, std::size_t k) {
  double score = linear.intercepts[k];
  for (std::size_t j = 0; j < row.size(); ++j) {
    score +=
        linear.weights(k, j) * bounded((row[j] - linear.means[j]) / linear.scales[j], linear.bound);
  }
  return score;
}

inline double largest_difference(std::span<const double> a, std::span<const double> b) {
  EXPECT_EQ(a.size(), b.size());
  double largest = 0;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    if (!(std::abs(a[i] - b[i]) <= largest)) largest = std::abs(a[i] - b[i]);
    if (std::isnan(largest)) break;
  }
  return largest;
}

inline void expect_parts_to_add_up(const Explanation& explanation) {
  double sum = explanation.baseline;
  for (const Contribution& part : explanation.contributions) sum += part.score;
  EXPECT_NEAR(sum, explanation.score, 1e-9);
  EXPECT_TRUE(std::ranges::is_sorted(explanation.contributions, std::greater(),
                                     [](const Contribution& c) { return std::abs(c.score); }));
}

/// Records what a call reports, by stage.
struct ProgressLog {
  RunOptions options(unsigned threads = 2) {
    return {.threads = threads, .on_progress = [this](const Progress& progress) {
              fractions[std::string(progress.stage)].push_back(progress.fraction);
            }};
  }

  void expect_one_run_to_the_end(const std::string& stage) {
    const std::vector<double>& seen = fractions[stage];
    ASSERT_FALSE(seen.empty()) << stage;
    EXPECT_TRUE(std::ranges::is_sorted(seen)) << stage;
    EXPECT_GE(seen.front(), 0) << stage;
    EXPECT_EQ(seen.back(), 1) << stage;
  }

  std::map<std::string, std::vector<double>> fractions;
};

}  // namespace shapejit::test
