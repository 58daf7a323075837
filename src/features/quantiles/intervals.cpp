#include "quantiles/intervals.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/round_up.hpp"
#include "base/vectorized.hpp"

namespace shapejit::quantiles {
namespace {

using Row = float __attribute__((vector_size(lane_count * sizeof(float)), aligned(4), may_alias));

[[gnu::always_inline]] inline void order(Row& low, Row& high) {
  const Row least = low < high ? low : high;
  high = low > high ? low : high;
  low = least;
}

/// Batcher's bitonic merge of two sorted halves. It has no branch on a value, so each lane sorts a
/// track of its own.
[[gnu::always_inline]] inline void merge(const Row* halves, std::size_t size, Row* sorted) {
  for (std::size_t i = 0; i < size / 2; ++i) {
    Row low = halves[i];
    Row high = halves[size - 1 - i];
    order(low, high);
    sorted[i] = low;
    sorted[size - 1 - i] = high;
  }
  std::size_t gap = size / 4;
  // Two steps at once halve the loads and stores.
  for (; gap >= 2; gap /= 4) {
    for (Row* part = sorted; part < sorted + size; part += 2 * gap) {
      for (std::size_t i = 0, half = gap / 2; i < half; ++i) {
        Row a = part[i];
        Row b = part[i + half];
        Row c = part[i + gap];
        Row d = part[i + gap + half];
        order(a, c);
        order(b, d);
        order(a, b);
        order(c, d);
        part[i] = a;
        part[i + half] = b;
        part[i + gap] = c;
        part[i + gap + half] = d;
      }
    }
  }
  for (std::size_t i = 0; gap == 1 && i < size; i += 2) order(sorted[i], sorted[i + 1]);
}

/// `ranks` are in halves: an odd one lies between two values.
[[gnu::always_inline]] inline void write_quantiles(const Row* sorted, std::size_t size,
                                                   const std::size_t* ranks, std::size_t count,
                                                   Row* features) {
  Row mean{};
  for (std::size_t i = 0; count > 1 && i < size; i += 2) mean += sorted[i] + sorted[i + 1];
  mean *= 1 / static_cast<float>(size);
  for (std::size_t q = 0; q < count; ++q) {
    features[q] = (sorted[ranks[q] / 2] + sorted[(ranks[q] + 1) / 2]) * 0.5F;
    if (q % 2 == 1) features[q] -= mean;
  }
}

constexpr std::size_t most_quantiles = 32;

/// Each interval is two neighbours of the next level, so one merge sorts it.
SHAPEJIT_VECTORIZED void measure_levels(const Intervals& intervals, Row* halves, Row* features) {
  const std::size_t points = intervals.points();
  Row* sorted = halves + points;
  Row* const shifted = sorted + points;
  for (std::size_t size = 1; size <= points; size *= 2) {
    const std::size_t level = std::countr_zero(points / size);
    const std::size_t count = level < intervals.levels ? intervals.quantiles_at(level) : 0;
    std::size_t ranks[most_quantiles] = {size - 1};
    for (std::size_t q = 0; count > 1 && q < count; ++q)
      ranks[q] = (4 * q * (size - 1) + count - 1) / (2 * (count - 1));
    const std::size_t step = count > 0 && size > 1 ? size / 2 : size;
    for (std::size_t first = 0; first + size <= points; first += step, features += count) {
      Row* const own = size == 1                   ? halves + first
                       : (first & (size - 1)) == 0 ? sorted + first
                                                   : shifted;
      if (size > 1) merge(halves + first, size, own);
      write_quantiles(own, size, ranks, count, features);
    }
    if (size > 1) std::swap(halves, sorted);
  }
}

}  // namespace

std::size_t Intervals::points() const {
  return std::bit_ceil(length);
}

std::size_t Intervals::count_at(std::size_t level) const {
  return points() >> level == 1 ? points() : (std::size_t{2} << level) - 1;
}

std::size_t Intervals::quantiles_at(std::size_t level) const {
  return std::min(divide_up(length, std::size_t{4} << level), most_quantiles);
}

std::size_t Intervals::columns() const {
  std::size_t total = 0;
  for (std::size_t level = 0; level < levels; ++level)
    total += count_at(level) * quantiles_at(level);
  return total;
}

void Intervals::measure(float* values, float* features) const {
  measure_levels(*this, reinterpret_cast<Row*>(values), reinterpret_cast<Row*>(features));
}

}  // namespace shapejit::quantiles
