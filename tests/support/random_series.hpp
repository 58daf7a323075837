#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "base/random.hpp"
#include "shapejit/series.hpp"

namespace shapejit::test {

/// The kinds of data that take different ways through the kernels.
enum class Texture { noise, walk, steps, few_values, spikes, near_ties, mostly_zero };
inline constexpr std::uint64_t texture_count = 7;

struct SeriesRecipe {
  std::size_t count = 4;
  std::size_t channels = 1;
  std::size_t least_length = 60;
  std::size_t greatest_length = 60;
  Texture texture = Texture::walk;
  double scale = 1;
  double offset = 0;
};

/// Seeded series of two alternating classes.
class RandomSeries {
 public:
  explicit RandomSeries(const SeriesRecipe& recipe, std::uint64_t seed = 0) {
    Random random(seed);
    for (std::size_t i = 0; i < recipe.count; ++i) {
      const std::size_t length =
          recipe.least_length + random.below(recipe.greatest_length - recipe.least_length + 1);
      std::vector<double>& series = values.emplace_back(recipe.channels * length);
      double previous = 0;
      for (std::size_t t = 0; t < series.size(); ++t) {
        previous = next_value(random, recipe.texture, previous, t);
        series[t] = previous * recipe.scale + recipe.offset;
      }
      views.emplace_back(series.data(), recipe.channels, length);
      classes.push_back(i % 2);
    }
  }
  RandomSeries(const RandomSeries&) = delete;
  RandomSeries& operator=(const RandomSeries&) = delete;

  std::vector<std::vector<double>> values;
  std::vector<SeriesView> views;
  std::vector<std::uint32_t> classes;

 private:
  static double next_value(Random& random, Texture texture, double previous, std::size_t t) {
    const double u = random.uniform() - 0.5;
    switch (texture) {
      case Texture::noise:
        return u;
      case Texture::walk:
        return 0.98 * previous + u;
      case Texture::steps:
        return random.below(12) == 0 ? std::round(u * 6) / 3 : previous;
      case Texture::few_values:
        return static_cast<double>(random.below(3));
      case Texture::spikes:
        return random.below(40) == 0 ? u * 1e6 : u;
      case Texture::near_ties:
        return static_cast<double>(t) + u * 1e-3;
      default:
        return random.below(15) == 0 ? u : 0;
    }
  }
};

}  // namespace shapejit::test
