#pragma once

// Products that are bound by reading one factor. See loop_bodies.hpp for what they may use.

#include "linalg/loop_bodies.hpp"

namespace shapejit::linalg {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): each file needs a copy of its own.

using Floats = Lanes<float>::Vector;
constexpr Size float_lanes = Lanes<float>::count;

inline Floats floats_at(const float* values) {
  return *reinterpret_cast<const Floats*>(values);
}

inline Floats floats_at(const std::int16_t* levels) {
#ifdef __AVX512F__
  const auto narrow = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(levels));
  return _mm512_maskz_cvtepi32_ps(0xffff, _mm512_maskz_cvtepi16_epi32(0xffff, narrow));
#elif defined(__AVX2__)
  return _mm256_cvtepi32_ps(
      _mm256_cvtepi16_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(levels))));
#elif defined(__SSE2__)
  const __m128i narrow = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(levels));
  return _mm_cvtepi32_ps(_mm_srai_epi32(_mm_unpacklo_epi16(narrow, narrow), 16));
#else
  return vcvtq_f32_s32(vmovl_s16(vld1_s16(levels)));
#endif
}

/// Zeros follow the first `count`.
template <class Stored>
Floats last_floats_at(const Stored* values, Size count) {
  Floats result{};
  for (Size lane = 0; lane < count; ++lane) result[lane] = values[lane];
  return result;
}

/// The rows of a strip are too short for the CPU to learn that the next ones will be read.
template <class Stored>
void fetch_ahead(const Stored* values, Size distance) {
  __builtin_prefetch(values + distance, 0, 2);
}

/// So many rows of the large factor, and columns of those, stay in the nearest cache.
constexpr Size combine_height = 16;
constexpr Size combine_width = 256;

/// Adds to `count` rows of the result from `k` on, in so many vectors from column `j` on.
template <int count, int vectors, class Stored>
[[gnu::always_inline]] inline void combine_tile(const ThinProduct<Stored>& p, Size k, Size j,
                                                Size ahead) {
  Floats sums[count][vectors];
  const auto each = [&](const auto& step) __attribute__((always_inline)) {
#pragma GCC unroll 6
    for (int c = 0; c < count; ++c) {
#pragma GCC unroll 4
      for (int v = 0; v < vectors; ++v) step(c, v);
    }
  };
  float* const result = p.result + k * p.result_stride + j;
  const auto place = [&](int c, int v) { return result + c * p.result_stride + v * float_lanes; };
  each([&](int c, int v) { sums[c][v] = floats_at(place(c, v)); });
  const Stored* row = p.large + j;
  const float* few = p.few + k * p.few_stride;
  for (Size i = 0; i < p.large_rows; ++i, row += p.large_stride) {
    fetch_ahead(row, ahead);
    Floats values[vectors];
#pragma GCC unroll 4
    for (int v = 0; v < vectors; ++v) values[v] = floats_at(row + v * float_lanes);
    each([&](int c, int v) { sums[c][v] += few[c * p.few_stride + i] * values[v]; });
  }
  each([&](int c, int v) { *reinterpret_cast<Floats*>(place(c, v)) = sums[c][v]; });
}

/// The result's rows from `k` on. Only the first of them fetch ahead.
template <int count = 6, class Stored>
void combine_rows(const ThinProduct<Stored> p, Size k, Size ahead) {
  constexpr int vectors = count > 3 || float_lanes * sizeof(Stored) > 16 ? 2 : 4;
  for (; k + count <= p.few_rows; k += count, ahead = 0) {
    Size j = 0;
    for (; j + vectors * float_lanes <= p.large_columns; j += vectors * float_lanes)
      combine_tile<count, vectors>(p, k, j, ahead);
    for (; j + float_lanes <= p.large_columns; j += float_lanes)
      combine_tile<count, 1>(p, k, j, ahead);
  }
  if constexpr (count > 1) {
    if (k < p.few_rows) combine_rows<count - 1>(p, k, ahead);
  }
}

template <class Stored>
void combine(const ThinProduct<Stored>& p) {
  const Size whole = p.large_columns / float_lanes * float_lanes;
  for (Size first = 0; first < p.large_rows; first += combine_height) {
    const Size height = lesser(combine_height, p.large_rows - first);
    const Stored* const large = p.large + first * p.large_stride;
    const Size ahead = first + 2 * height <= p.large_rows ? height * p.large_stride : 0;
    for (Size j = 0; j < whole; j += combine_width) {
      combine_rows<6, Stored>(
          {p.few + first, p.few_stride, p.few_rows, large + j, p.large_stride, height,
           lesser(combine_width, whole - j), p.result + j, p.result_stride},
          0, ahead);
    }
    const Size rest = p.large_columns - whole;
    if (rest == 0) continue;
    Floats last[combine_height];
    for (Size i = 0; i < height; ++i)
      last[i] = last_floats_at(large + i * p.large_stride + whole, rest);
    for (Size k = 0; k < p.few_rows; ++k) {
      float* const result = p.result + k * p.result_stride + whole;
      Floats sum = last_floats_at(result, rest);
      for (Size i = 0; i < height; ++i) sum += p.few[k * p.few_stride + first + i] * last[i];
      for (Size lane = 0; lane < rest; ++lane) result[lane] = sum[lane];
    }
  }
}

/// An inner product is this many interleaved sums, so that it has the same bits at every width.
constexpr Size partial_sums = 16;
constexpr int project_height = tile_height / 2;
constexpr int most_projected = 6;

template <int count, int height, class Stored>
void project_tile(const ThinProduct<Stored>& p, const float* few, Size first, float* result) {
  const Stored* const large = p.large + first * p.large_stride;
  const Size ahead = first + 2 * height <= p.large_rows ? height * p.large_stride : 0;
  alignas(64) float partials[count][height][partial_sums];
  for (Size lane = 0; lane < partial_sums; lane += float_lanes) {
    Floats sums[count][height] = {};
    const auto add = [&](const auto& load) __attribute__((always_inline)) {
      Floats rows[height];
#pragma GCC unroll 4
      for (int i = 0; i < height; ++i) rows[i] = load(large + i * p.large_stride);
#pragma GCC unroll 6
      for (int k = 0; k < count; ++k) {
        const Floats factor = load(few + k * p.few_stride);
#pragma GCC unroll 4
        for (int i = 0; i < height; ++i) sums[k][i] += factor * rows[i];
      }
    };
    Size j = lane;
    for (; j + float_lanes <= p.large_columns; j += partial_sums) {
      add([&](const auto* row) { return floats_at(row + j); });
#pragma GCC unroll 4
      for (int i = 0; i < height; ++i) fetch_ahead(large + i * p.large_stride + j, ahead);
    }
    if (j < p.large_columns)
      add([&](const auto* row) { return last_floats_at(row + j, p.large_columns - j); });
#pragma GCC unroll 6
    for (int k = 0; k < count; ++k) {
#pragma GCC unroll 4
      for (int i = 0; i < height; ++i)
        *reinterpret_cast<Floats*>(&partials[k][i][lane]) = sums[k][i];
    }
  }
  using Quad [[gnu::vector_size(16), gnu::may_alias]] = float;
  for (int k = 0; k < count; ++k) {
    for (int i = 0; i < height; ++i) {
      const auto* quads = reinterpret_cast<const Quad*>(partials[k][i]);
      const Quad sum = (quads[0] + quads[1]) + (quads[2] + quads[3]);
      result[k * p.result_stride + first + i] += (sum[0] + sum[1]) + (sum[2] + sum[3]);
    }
  }
}

template <int height, int count = most_projected, class Stored>
void project_rows(const ThinProduct<Stored>& p, Size first, Size k = 0) {
  for (; k + count <= p.few_rows; k += count)
    project_tile<count, height>(p, p.few + k * p.few_stride, first, p.result + k * p.result_stride);
  if constexpr (count > 1) {
    if (k < p.few_rows) project_rows<height, count == 6 ? 3 : count - 1>(p, first, k);
  }
}

template <class Stored>
void project(const ThinProduct<Stored>& p) {
  Size first = 0;
  for (; first + project_height <= p.large_rows; first += project_height)
    project_rows<project_height>(p, first);
  for (; first < p.large_rows; ++first) project_rows<1>(p, first);
}

}  // namespace
}  // namespace shapejit::linalg
