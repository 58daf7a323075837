#include "forest/splits.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/logarithm.hpp"
#include "base/vectorized.hpp"

namespace shapejit::forest {
namespace {

using Bytes = std::uint8_t __attribute__((vector_size(strip_width), aligned(1), may_alias));
using Lanes = std::array<float, strip_width>;
using Thresholds = std::array<std::uint8_t, strip_width>;

[[gnu::always_inline]] inline float times_logarithm(float weight) {
  return weight * binary_logarithm(std::abs(weight) + 1e-30F);
}

/// The entropy that is left, times the weight, and negated.
[[gnu::always_inline]] inline void rate_by_classes(const Bytes* rows, const Thresholds& thresholds,
                                                   std::span<const Run> runs, Lanes& merits) {
  const Bytes limits = *reinterpret_cast<const Bytes*>(thresholds.data());
  Lanes left{};
  Lanes class_left{};
  float total = 0;
  float class_total = 0;
  for (const Run run : runs) {
    const float weight = run.weight;
    Bytes below{};
    for (const Bytes* end = rows + run.size; rows < end; ++rows)
      below -= reinterpret_cast<Bytes>(*rows <= limits);
    Thresholds counts;
    std::memcpy(counts.data(), &below, strip_width);
#pragma omp simd
    for (std::size_t l = 0; l < strip_width; ++l)
      class_left[l] += weight * static_cast<float>(counts[l]);
    class_total += weight * static_cast<float>(run.size);
    if (!run.ends_class) continue;
#pragma omp simd
    for (std::size_t l = 0; l < strip_width; ++l) {
      merits[l] += times_logarithm(class_left[l]) + times_logarithm(class_total - class_left[l]);
      left[l] += class_left[l];
      class_left[l] = 0;
    }
    total += class_total;
    class_total = 0;
  }
#pragma omp simd
  for (std::size_t l = 0; l < strip_width; ++l)
    merits[l] -= times_logarithm(left[l]) + times_logarithm(total - left[l]);
}

/// The squared error that the split explains.
[[gnu::always_inline]] inline void rate_by_targets(const std::uint8_t* rows, std::size_t count,
                                                   const Thresholds& thresholds,
                                                   std::span<const float> terms, Lanes& merits) {
  Lanes factors{};
  for (std::size_t first = 0; first < terms.size(); first += count) {
    Lanes left{};
    float total = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const float term = terms[first + i];
#pragma omp simd
      for (std::size_t l = 0; l < strip_width; ++l)
        left[l] += rows[i * strip_width + l] <= thresholds[l] ? term : 0;
      total += term;
    }
    for (std::size_t l = 0; first == 0 && l < strip_width; ++l)
      factors[l] = 1 / (left[l] * (total - left[l]) + 1e-6F * total * total);
    for (std::size_t l = 0; first != 0 && l < strip_width; ++l)
      merits[l] += left[l] * left[l] * factors[l];
  }
}

SHAPEJIT_VECTORIZED void try_lanes(const std::uint8_t* strip, std::span<const std::uint32_t> rows,
                                   const NodeAnswers& answers, Random& random, std::uint8_t* room,
                                   Split& best) {
  auto* const gathered = reinterpret_cast<Bytes*>(room);
  Bytes high{};
  Bytes low = ~high;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Bytes row = gathered[i] = reinterpret_cast<const Bytes*>(strip)[rows[i]];
    low = row < low ? row : low;
    high = row > high ? row : high;
  }
  Thresholds thresholds;
  Thresholds ranges;
  high -= low;
  std::memcpy(thresholds.data(), &low, strip_width);
  std::memcpy(ranges.data(), &high, strip_width);
  const auto draws = std::bit_cast<Thresholds>(
      std::array{random.bits(), random.bits(), random.bits(), random.bits()});
#pragma omp simd
  for (std::size_t l = 0; l < strip_width; ++l)
    thresholds[l] +=
        static_cast<std::uint8_t>(static_cast<std::uint16_t>(draws[l] * ranges[l]) >> 8);

  Lanes merits{};
  if (answers.terms.empty()) {
    rate_by_classes(gathered, thresholds, answers.runs, merits);
  } else {
    rate_by_targets(room, rows.size(), thresholds, answers.terms, merits);
  }
  // Small nodes have many splits that are equally good, and no lane is to win them all.
  for (std::size_t step = 0, start = random.bits(); step < strip_width; ++step) {
    const auto l = static_cast<std::uint32_t>((start + step) % strip_width);
    if (merits[l] > best.merit && ranges[l] > 0) best = {merits[l], l, thresholds[l]};
  }
}

}  // namespace

Split best_split(const std::uint8_t* strip, std::span<const std::uint32_t> rows,
                 const NodeAnswers& answers, Random& random, std::uint8_t* room) {
  Split best;
  try_lanes(strip, rows, answers, random, room, best);
  return best;
}

}  // namespace shapejit::forest
