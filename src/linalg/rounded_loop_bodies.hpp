#pragma once

// Thin products in integers. See loop_bodies.hpp for what they may use.

#include <utility>

#include "linalg/thin_loop_bodies.hpp"

namespace shapejit::linalg {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): each file needs a copy of its own.

using Shorts [[gnu::vector_size(vector_bytes), gnu::aligned(2), gnu::may_alias]] = std::int16_t;
using Sums = Lanes<std::int32_t>::Vector;
constexpr Size short_lanes = 2 * float_lanes;
constexpr int most_rounded_rows = 4;

/// Below, `packed` rows of the large matrix share a row of its memory.
template <int packed>
constexpr float unit_of = packed == 2 ? paired_step : 1;

inline Shorts shorts_at(const std::int16_t* levels) {
  return *reinterpret_cast<const Shorts*>(levels);
}

/// Zeros follow the first `count`.
inline Shorts last_shorts_at(const std::int16_t* levels, Size count) {
  Shorts result{};
  for (Size lane = 0; lane < count; ++lane) result[lane] = levels[lane];
  return result;
}

/// Of paired rows: the bytes of the even or of the odd one.
inline Shorts bytes_of_row(Shorts both, Size row) {
  using Unsigned [[gnu::vector_size(vector_bytes)]] = std::uint16_t;
  return (row % 2 == 0 ? Shorts(Unsigned(both) << 8) : both) >> 8;
}

/// Keeps a vector in a register. The compiler would load it for each use, or regroup the sums.
template <class Vector>
[[gnu::always_inline]] inline Vector held(Vector vector) {
#ifdef __AVX2__
  asm("" : "+v"(vector));
#endif
  return vector;
}

/// Pairs of a value from `a` and one from `b`, for one half of each 16 bytes: one instruction.
template <int half, std::size_t... i>
Words paired(Shorts a, Shorts b, std::index_sequence<i...> /*lanes*/) {
  return Words(
      __builtin_shufflevector(a, b, (i / 8 * 8 + 4 * half + i % 8 / 2 + i % 2 * short_lanes)...));
}

/// One half of the sums of such pairs, in the order of their columns.
template <int half, std::size_t... i>
Floats unpaired(Words low, Words high, std::index_sequence<i...> /*lanes*/) {
  constexpr std::size_t first = half * float_lanes;
  return __builtin_convertvector(
      Sums(__builtin_shufflevector(
          low, high, ((first + i) / 4 % 2 * float_lanes + (first + i) / 8 * 4 + i % 4)...)),
      Floats);
}

/// One run of rows, for a vector of columns from `j` on, or for those that are left.
template <int packed, int count, bool is_whole>
[[gnu::always_inline]] inline void combine_rounded_tile(const RoundedProduct& p, Size j,
                                                        Size ahead) {
  const Size rest = p.large_columns - j;
  const auto load = [=](const std::int16_t* row) {
    return held(is_whole ? shorts_at(row) : last_shorts_at(row, rest));
  };
  Words sums[count][2] = {};
  const auto add = [&](Size i, Shorts upper, Shorts lower) __attribute__((always_inline)) {
    const Words low = paired<0>(upper, lower, std::make_index_sequence<short_lanes>());
    const Words high = paired<1>(upper, lower, std::make_index_sequence<short_lanes>());
#pragma GCC unroll 4
    for (int k = 0; k < count; ++k) {
      std::uint32_t pair = 0;
      __builtin_memcpy(&pair, p.few + k * p.few_stride + i, sizeof pair);
      sums[k][0] = add_pairs(sums[k][0], low, Words{} + pair);
      sums[k][1] = add_pairs(sums[k][1], high, Words{} + pair);
    }
  };
  const std::int16_t* row = p.large + j;
  Size i = 0;
  // A last row that is alone has a partner, whose coefficient is 0.
  for (; packed == 2 && i < p.large_rows; i += 2, row += p.large_stride) {
    __builtin_prefetch(row + ahead);
    const Shorts both = load(row);
    add(i, bytes_of_row(both, 0), bytes_of_row(both, 1));
  }
  for (; i + 2 <= p.large_rows; i += 2, row += 2 * p.large_stride) {
    __builtin_prefetch(row + ahead);
    add(i, load(row), load(row + p.large_stride));
  }
  if (i < p.large_rows) add(i, load(row), Shorts{});
#pragma GCC unroll 4
  for (int k = 0; k < count; ++k) {
    const Floats halves[] = {
        unpaired<0>(sums[k][0], sums[k][1], std::make_index_sequence<float_lanes>()),
        unpaired<1>(sums[k][0], sums[k][1], std::make_index_sequence<float_lanes>())};
    float* const result = p.result + k * p.result_stride + j;
    const float step = p.steps[k] * unit_of<packed>;
    if constexpr (is_whole) {
      reinterpret_cast<Floats*>(result)[0] += halves[0] * step;
      reinterpret_cast<Floats*>(result)[1] += halves[1] * step;
    } else {
      for (Size lane = 0; lane < rest; ++lane)
        result[lane] += halves[lane / float_lanes][lane % float_lanes] * step;
    }
  }
}

inline void skip_rows(RoundedProduct& p, Size count) {
  p.few += count * p.few_stride;
  p.few_rows -= count;
  p.steps += count;
  p.result += count * p.result_stride;
}

template <int packed, int count = most_rounded_rows>
void combine_rounded_rows(RoundedProduct p) {
  for (; p.few_rows >= count; skip_rows(p, count)) {
    Size j = 0;
    // A vector is at most a cache line, so the two rows of a pair take turns at being fetched.
    for (; j + short_lanes <= p.large_columns; j += short_lanes)
      combine_rounded_tile<packed, count, true>(
          p, j, packed == 2 ? 128 : 64 + j / short_lanes % 2 * p.large_stride);
    if (j < p.large_columns) combine_rounded_tile<packed, count, false>(p, j, 0);
  }
  if constexpr (count > 1) {
    if (p.few_rows > 0) combine_rounded_rows<packed, count - 1>(p);
  }
}

template <int packed>
void combine_rounded(const RoundedProduct& p) {
  constexpr Size width = 2048;
  for (Size j = 0; j < p.large_columns; j += width) {
    for (Size i = 0; i < p.large_rows; i += combined_run) {
      combine_rounded_rows<packed>(
          {p.few + i, p.few_stride, p.few_rows, p.steps + i / combined_run * p.few_rows,
           p.large + i / packed * p.large_stride + j, p.large_stride,
           lesser(combined_run, p.large_rows - i), lesser(width, p.large_columns - j), p.result + j,
           p.result_stride});
    }
  }
}

/// One run of columns, for some rows from `first` on.
template <int packed, int count, int height>
[[gnu::always_inline]] inline void project_rounded_tile(const RoundedProduct& p, Size first,
                                                        Size ahead) {
  const std::int16_t* const large = p.large + first / packed * p.large_stride;
  Words sums[count][height] = {};
  const auto add = [&](Size j, const auto& load) __attribute__((always_inline)) {
    Words rows[height];
#pragma GCC unroll 4
    for (int i = 0; i < height; ++i) {
      const Shorts stored = load(large + i / packed * p.large_stride + j);
      rows[i] = held(Words(packed == 2 ? bytes_of_row(stored, height == 1 ? first : i) : stored));
    }
#pragma GCC unroll 4
    for (int k = 0; k < count; ++k) {
      const Words factor = held(Words(shorts_at(p.few + k * p.few_stride + j)));
#pragma GCC unroll 4
      for (int i = 0; i < height; ++i) sums[k][i] = held(add_pairs(sums[k][i], factor, rows[i]));
    }
  };
  Size j = 0;
  for (; j + 2 * short_lanes <= p.large_columns; j += 2 * short_lanes) {
    add(j, shorts_at);
    add(j + short_lanes, shorts_at);
#pragma GCC unroll 4
    for (int i = 0; i < height; i += packed)
      fetch_ahead(large + i / packed * p.large_stride + j, ahead);
  }
  for (; j < p.large_columns; j += short_lanes) {
    add(j, [&](const std::int16_t* row) {
      return last_shorts_at(row, lesser(short_lanes, p.large_columns - j));
    });
  }
  using Quad [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = std::int32_t;
  using FloatQuad [[gnu::vector_size(16)]] = float;
#pragma GCC unroll 4
  for (int k = 0; k < count; ++k) {
#pragma GCC unroll 4
    for (int i = 0; i < height; ++i) {
      const auto* quads = reinterpret_cast<const Quad*>(&sums[k][i]);
      Quad quad = quads[0];
#pragma GCC unroll 4
      for (int v = 1; v < vector_bytes / 16; ++v) quad += quads[v];
      const FloatQuad sum = __builtin_convertvector(quad, FloatQuad);
      p.result[k * p.result_stride + first + i] +=
          ((sum[0] + sum[2]) + (sum[1] + sum[3])) * (p.steps[k] * unit_of<packed>);
    }
  }
}

/// Only the first rows of the small factor fetch ahead.
template <int packed, int count = most_rounded_rows>
void project_rounded_rows(RoundedProduct p, Size ahead) {
  for (; p.few_rows >= count; skip_rows(p, count), ahead = 0) {
    Size i = 0;
    for (; i + project_height <= p.large_rows; i += project_height)
      project_rounded_tile<packed, count, project_height>(p, i, ahead);
    for (; i < p.large_rows; ++i) project_rounded_tile<packed, count, 1>(p, i, 0);
  }
  if constexpr (count > 1) {
    if (p.few_rows > 0) project_rounded_rows<packed, count - 1>(p, ahead);
  }
}

template <int packed>
void project_rounded(const RoundedProduct& p) {
  // Memory is fastest for a few rows at a time, and many small rows are fastest for many.
  const Size height = lesser((p.few_rows + 3) / 4 * 4 * packed, 32);
  for (Size i = 0; i < p.large_rows && height > 0; i += height) {
    for (Size j = 0; j < p.large_columns; j += projected_run) {
      project_rounded_rows<packed>(
          {p.few + j, p.few_stride, p.few_rows, p.steps, p.large + i / packed * p.large_stride + j,
           p.large_stride, lesser(height, p.large_rows - i),
           lesser(projected_run, p.large_columns - j), p.result + i, p.result_stride},
          projected_run);
    }
  }
}

constexpr Loops own_loops{multiply_blocks<double>, multiply_blocks<float>, multiply_panels,
                          combine<float>,          combine<std::int16_t>,  project<float>,
                          project<std::int16_t>,   combine_rounded<1>,     project_rounded<1>,
                          combine_rounded<2>,      project_rounded<2>};

}  // namespace
}  // namespace shapejit::linalg
