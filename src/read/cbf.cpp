#include <array>
#include <cmath>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace {

enum CbfShape : std::size_t { cylinder, bell, funnel };
constexpr std::array<const char*, 3> cbf_labels = {"cylinder", "bell", "funnel"};

/// The sum of twelve uniform draws has mean 6 and variance 1. An exact method would need log and
/// cos, whose last bits differ between C libraries.
double nearly_normal(Random& random) {
  std::uint64_t sum = 0;
  for (int draw = 0; draw < 3; ++draw) {
    const std::uint64_t bits = random.bits();
    for (int shift = 0; shift < 64; shift += 16) sum += (bits >> shift) & 0xffff;
  }
  return static_cast<double>(sum + 6) * 0x1p-16 - 6;
}

/// Saito's event starts between points 16 and 32 of 128, and lasts between 32 and 96.
void append_cbf_channel(Random& random, std::size_t shape, std::size_t length,
                        std::vector<double>& values) {
  const auto points = static_cast<double>(length);
  const double start = points * (1 + random.uniform()) / 8;
  const double duration = points * (1 + 2 * random.uniform()) / 4;
  const double height = 6 + nearly_normal(random);
  for (std::size_t time = 0; time < length; ++time) {
    const double phase = (static_cast<double>(time) - start) / duration;
    const double profile = shape == cylinder ? 1 : shape == bell ? phase : 1 - phase;
    const double value = (phase >= 0 && phase <= 1 ? height * profile : 0) + nearly_normal(random);
    // Four decimals keep files short, and reading them gives these very values. Adding 0 drops -0.
    values.push_back(std::round(value * 1e4) / 1e4 + 0.0);
  }
}

}  // namespace

Dataset generate_cbf(std::size_t count, std::size_t length, std::size_t channels,
                     std::uint64_t seed, std::size_t first) {
  if (length < 1 || length > limits::max_series_length) {
    reject("the length must be from 1 to {}, not {}", limits::max_series_length, length);
  }
  if (channels < 1 || channels > limits::max_channels) {
    reject("the channels must be from 1 to {}, not {}", limits::max_channels, channels);
  }
  Dataset data{.name = "CBF", .channels = channels, .source = "the generated data"};
  if (count > data.values.max_size() / (length * channels)) {
    reject("{} series of {} values do not fit in memory", count, length * channels);
  }
  data.values.reserve(count * length * channels);
  data.lengths.assign(count, length);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t shape = (first + i) % cbf_labels.size();
    Random random(seed, {first + i});
    for (std::size_t channel = 0; channel < channels; ++channel) {
      append_cbf_channel(random, shape, length, data.values);
    }
    data.labels.emplace_back(cbf_labels[shape]);
  }
  data.schema = std::make_shared<Schema>(channels);
  return data;
}

void generate_cbf_log(std::size_t count, std::size_t length, std::size_t channels,
                      std::uint64_t seed, const std::function<void(const Dataset&)>& take) {
  Random random(seed);
  for (std::size_t i = 0, state = 0, left = 0; i < count; ++i, --left) {
    if (left == 0) {
      left = 4 + random.below(8);
      state = (state + 1 + random.below(2)) % 3;
    }
    take(generate_cbf(1, length, channels, seed, 3 * i + state));
  }
}

}  // namespace shapejit
