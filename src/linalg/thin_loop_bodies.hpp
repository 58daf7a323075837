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

template <int height, class Stored>
void combine_rows(const ThinProduct<Stored> p, Size first) {
  const Stored* const large = p.large + first * p.large_stride;
  const Size ahead = first + 2 * height <= p.large_rows ? height * p.large_stride : 0;
  const auto add = [&](const Floats(&rows)[height], Size k, Floats sum) {
#pragma GCC unroll 8
    for (int i = 0; i < height; ++i) sum += p.few[k * p.few_stride + first + i] * rows[i];
    return sum;
  };
  Floats rows[height];
  Size j = 0;
  for (; j + float_lanes <= p.large_columns; j += float_lanes) {
    const bool starts_line = j * sizeof(Stored) % 64 == 0;
#pragma GCC unroll 8
    for (int i = 0; i < height; ++i) rows[i] = floats_at(large + i * p.large_stride + j);
    if (starts_line) {
#pragma GCC unroll 8
      for (int i = 0; i < height; ++i) fetch_ahead(large + i * p.large_stride + j, ahead);
    }
    for (Size k = 0; k < p.few_rows; ++k) {
      Floats& sum = *reinterpret_cast<Floats*>(p.result + k * p.result_stride + j);
      sum = add(rows, k, sum);
    }
  }
  const Size rest = p.large_columns - j;
  if (rest == 0) return;
  Floats last[height];
  for (int i = 0; i < height; ++i) last[i] = last_floats_at(large + i * p.large_stride + j, rest);
  for (Size k = 0; k < p.few_rows; ++k) {
    float* const result = p.result + k * p.result_stride + j;
    const Floats sum = add(last, k, last_floats_at(result, rest));
    for (Size lane = 0; lane < rest; ++lane) result[lane] = sum[lane];
  }
}

template <class Stored>
void combine(const ThinProduct<Stored>& p) {
  Size first = 0;
  for (; first + 8 <= p.large_rows; first += 8) combine_rows<8>(p, first);
  for (; first < p.large_rows; ++first) combine_rows<1>(p, first);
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

constexpr Loops own_loops{multiply_blocks<double>, multiply_blocks<float>, multiply_panels,
                          combine<float>,          combine<std::int16_t>,  project<float>,
                          project<std::int16_t>};

}  // namespace
}  // namespace shapejit::linalg
