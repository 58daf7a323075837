#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "base/memory_budget.hpp"
#include "base/random.hpp"
#include "rdst/sampling.hpp"

namespace shapejit::detail {
namespace {

/// floor(2^U(0, log2 bound)), by rejection within an octave: exp2 may round differently on another
/// CPU.
std::size_t log_uniform_dilation(Random& random, std::size_t bound) {
  if (bound <= 2) return 1;
  while (true) {
    const auto octave =
        static_cast<double>(std::size_t{1} << random.below(std::bit_width(bound - 1)));
    const double within = 1 + random.uniform();
    if (random.uniform() * within < 1 && octave * within < static_cast<double>(bound)) {
      return static_cast<std::size_t>(octave * within);
    }
  }
}

/// 1 and the primes, the i-th with the weight 2^(−ln i).
class PrimeDilations {
 public:
  explicit PrimeDilations(std::size_t greatest) {
    std::vector<bool> composite(greatest + 1);
    double total = 0;
    for (std::size_t n = 1; n <= greatest; ++n) {
      if (composite[n]) continue;
      for (std::size_t multiple = n * n; n > 1 && multiple <= greatest; multiple += n) {
        composite[multiple] = true;
      }
      dilations_.push_back(n);
      // Rounding to float hides the last bits, in which math libraries differ.
      total += static_cast<float>(std::exp2(-std::log(static_cast<double>(dilations_.size()))));
      cumulative_.push_back(total);
    }
  }

  std::size_t draw(Random& random, std::size_t bound) const {
    const auto last = cumulative_.begin() +
                      (std::ranges::upper_bound(dilations_, bound) - dilations_.begin() - 1);
    return dilations_[std::upper_bound(cumulative_.begin(), last, random.uniform() * *last) -
                      cumulative_.begin()];
  }

 private:
  std::vector<std::size_t> dilations_;
  std::vector<double> cumulative_;
};

}  // namespace

std::vector<Shape> draw_shapes(const RunOptions& run, const TrainingSet& set,
                               std::span<const std::size_t> lengths) {
  const TransformOptions& options = set.options;
  const auto dilation_bound = [&](std::size_t length) {
    return (set.min_length - 1) / (length - 1);
  };
  const PrimeDilations primes(
      options.use_prime_dilations ? dilation_bound(std::ranges::min(lengths)) : 0);
  std::vector<std::uint32_t> channels(set.series[0].channels());
  std::iota(channels.begin(), channels.end(), 0U);

  Random random(options.seed, {shape_stream});
  std::size_t points = 0;
  for (const std::size_t source : set.sources) points += set.length_of(source);
  // Where each shape rules its own start out, one more than there are points finds none, and the
  // rest of its kind then draw nothing.
  const bool picks_channels = options.max_channels && channels.size() > 1;
  const bool runs_out =
      !picks_channels && options.alpha_similarity > 1e-9 && points < options.max_shapelets;
  std::map<std::tuple<std::size_t, std::size_t, bool>, std::size_t> drawn;
  std::vector<Shape> shapes;
  for (std::size_t i = 0; i < options.max_shapelets; ++i) {
    Shape shape;
    shape.length = lengths[random.below(lengths.size())];
    const std::size_t bound = dilation_bound(shape.length);
    shape.dilation = options.use_prime_dilations ? primes.draw(random, bound)
                                                 : log_uniform_dilation(random, bound);
    shape.normalized = random.uniform() < options.proba_normalization;
    if (picks_channels) {
      const std::size_t count = 1 + random.below(std::min(*options.max_channels, channels.size()));
      random.sample_to_front(std::span(channels), count);
      shape.channels.assign(channels.begin(), channels.begin() + count);
      std::ranges::sort(shape.channels);
    }
    if (runs_out && drawn[{shape.length, shape.dilation, shape.normalized}]++ > points) continue;
    if (shapes.size() == shapes.capacity()) {
      const std::size_t room =
          std::min(options.max_shapelets, std::max<std::size_t>(2 * shapes.size(), 1 << 14));
      const std::size_t each =
          sizeof(Shape) +
          (picks_channels ? 32 + 2 * std::min(*options.max_channels, channels.size()) : 0);
      require_memory(run, set.series, (shapes.size() + room) * each, "sampling");
      shapes.reserve(room);
    }
    shapes.push_back(std::move(shape));
  }
  return shapes;
}

}  // namespace shapejit::detail
