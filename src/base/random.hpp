#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>

namespace shapejit {

/// A SplitMix64 stream. It uses only integer arithmetic and exact conversions, because the standard
/// library's distributions differ between vendors.
class Random {
 public:
  /// Each `path` under one seed names an independent stream, so no draw depends on a thread.
  explicit Random(std::uint64_t seed, std::initializer_list<std::uint64_t> path = {})
      : state_(mix(seed + increment)) {
    for (const std::uint64_t step : path) state_ = mix(bits() + step);
  }

  std::uint64_t bits() { return mix(state_ += increment); }

  /// Uniform in [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// Uniform in [0, bound), without bias. `bound` is positive.
  std::uint64_t below(std::uint64_t bound) {
    const std::uint64_t uneven = (0 - bound) % bound;
    std::uint64_t draw = bits();
    while (draw < uneven) draw = bits();
    return draw % bound;
  }

  /// Moves a uniform sample of `count` items to the front.
  template <class T>
  void sample_to_front(std::span<T> items, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) std::swap(items[i], items[i + below(items.size() - i)]);
  }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
  }

  std::uint64_t state_;
};

}  // namespace shapejit
