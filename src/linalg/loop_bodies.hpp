#pragma once

// Each loops_*.cpp compiles this for its instruction set. It must use no inline function from
// elsewhere: the linker could pick that copy for CPUs that cannot run it.

#ifdef __SSE2__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

#include "linalg/loops.hpp"

namespace shapejit::linalg {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): each file needs a copy of its own.

using Size = std::ptrdiff_t;

#ifdef __AVX512F__
constexpr int vector_bytes = 64;
constexpr int tile_height = 8;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
constexpr int tile_height = 4;
#else
constexpr int vector_bytes = 16;
constexpr int tile_height = 4;
#endif

template <class T>
struct Lanes {
  using Vector [[gnu::vector_size(vector_bytes), gnu::aligned(4), gnu::may_alias]] = T;
  static constexpr Size count = vector_bytes / sizeof(T);
};

constexpr Size lesser(Size a, Size b) {
  return a < b ? a : b;
}

template <class T>
struct Tile {
  Strided<T> a;
  const T* b;
  Size b_stride;
  Size depth;
  T* result;
  Size columns;
  T keep;
};

template <class T, int height, int vectors>
void multiply_tile(const Product<T>& whole, const Tile<T>& tile) {
  using Vector = typename Lanes<T>::Vector;
  constexpr Size lanes = Lanes<T>::count;
  Vector sums[height][vectors] = {};
  for (Size k = 0; k < tile.depth; ++k) {
    const T* a = tile.a.first + k * tile.a.column_stride;
    const auto* b = reinterpret_cast<const Vector*>(tile.b + k * tile.b_stride);
#pragma GCC unroll 8
    for (int i = 0; i < height; ++i) {
#pragma GCC unroll 3
      for (int v = 0; v < vectors; ++v) sums[i][v] += a[i * tile.a.row_stride] * b[v];
    }
  }
  const T scale = whole.scale;
  const T keep = tile.keep;
  const bool full = tile.columns == vectors * lanes;
  T spare[height][vectors * lanes];
  for (int i = 0; i < height && !full; ++i) {
    for (Size j = 0; j < vectors * lanes; ++j)
      spare[i][j] = j < tile.columns && keep != 0 ? tile.result[i * whole.result_stride + j] : 0;
  }
#pragma GCC unroll 8
  for (int i = 0; i < height; ++i) {
    auto* row = reinterpret_cast<Vector*>(full ? tile.result + i * whole.result_stride : spare[i]);
#pragma GCC unroll 3
    for (int v = 0; v < vectors; ++v)
      row[v] = scale * sums[i][v] + (keep == 0 ? Vector{} : keep * row[v]);
  }
  for (int i = 0; i < height && !full; ++i) {
    for (Size j = 0; j < tile.columns; ++j) tile.result[i * whole.result_stride + j] = spare[i][j];
  }
}

template <class T, int height = tile_height>
void multiply_rows(const Product<T>& whole, Tile<T> tile, Size rows) {
  if (rows >= height) {
    const Size vectors = (tile.columns - 1) / Lanes<T>::count + 1;
    (vectors == 3   ? multiply_tile<T, height, 3>
     : vectors == 2 ? multiply_tile<T, height, 2>
                    : multiply_tile<T, height, 1>)(whole, tile);
    tile.a.first += height * tile.a.row_stride;
    tile.result += height * whole.result_stride;
    rows -= height;
  }
  if constexpr (height > 1) {
    if (rows > 0) multiply_rows<T, height / 2>(whole, tile, rows);
  }
}

/// Rows of `width` values, with zeros after the first `count`.
template <class T>
void pack(const Strided<T>& from, Size depth, Size count, Size width, T* packed) {
  using Vector = typename Lanes<T>::Vector;
  const Size whole = from.column_stride == 1 ? count / Lanes<T>::count : 0;
  for (Size k = 0; k < depth; ++k, packed += width) {
    const T* row = from.first + k * from.row_stride;
    for (Size v = 0; v < whole; ++v)
      reinterpret_cast<Vector*>(packed)[v] = reinterpret_cast<const Vector*>(row)[v];
    for (Size j = whole * Lanes<T>::count; j < count; ++j) packed[j] = row[j * from.column_stride];
    for (Size j = count; j < width; ++j) packed[j] = 0;
  }
}

template <class T>
Strided<T> moved(const Strided<T>& matrix, Size row, Size column) {
  return {matrix.first + row * matrix.row_stride + column * matrix.column_stride, matrix.row_stride,
          matrix.column_stride};
}

template <class T>
void multiply_blocks(const Product<T>& p) {
  constexpr Size lanes = Lanes<T>::count;
  constexpr Size tile_width = 3 * lanes;
  // With few rows, copying b would cost more than the product. A few of its rows stream at a time.
  const bool in_place =
      p.rows <= most_thin_rows && p.b.column_stride == 1 && p.columns > block_width;
  const Size depth_step = in_place ? 16 : block_depth;
  for (Size k = 0; k < p.depth; k += depth_step) {
    const Size depth = lesser(depth_step, p.depth - k);
    for (Size first = 0; first < p.columns; first += block_width) {
      const Size count = lesser(block_width, p.columns - first);
      const auto stays = [&](Size j) { return in_place && j + tile_width <= count; };
      const auto width_at = [&](Size j) {
        return lesser(tile_width, (count - j + lanes - 1) / lanes * lanes);
      };
      T* const packed_b = p.scratch + depth * 16;
      for (Size j = 0; j < count; j += tile_width) {
        if (!stays(j))
          pack(moved(p.b, k, first + j), depth, lesser(tile_width, count - j), width_at(j),
               packed_b + j * depth);
      }
      for (Size i = 0; i < p.rows && (!p.upper_only || i < first + count); i += tile_height) {
        const Size rows = lesser(tile_height, p.rows - i);
        Strided<T> a = moved(p.a, i, k);
        if (a.column_stride != 1 && count > tile_width && !in_place) {
          pack({a.first, a.column_stride, a.row_stride}, depth, rows, rows, p.scratch);
          a = {p.scratch, 1, rows};
        }
        for (Size j = 0; j < count; j += tile_width) {
          if (p.upper_only && first + j + tile_width <= i) continue;
          multiply_rows<T>(p,
                           {a, stays(j) ? moved(p.b, k, first + j).first : packed_b + j * depth,
                            stays(j) ? p.b.row_stride : width_at(j), depth,
                            p.result + i * p.result_stride + first + j,
                            lesser(tile_width, count - j), k == 0 ? p.keep : 1},
                           rows);
        }
      }
    }
  }
}

using Words = Lanes<std::uint32_t>::Vector;

/// To each lane, the inner product of its two 16-bit values in `a` and `b`.
inline Words add_pairs(Words sum, Words a, Words b) {
#ifdef __AVX512VNNI__
  // Older compilers copy the sum to another register around the intrinsic.
  asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
#elif defined(__AVX512F__)
  return sum + Words(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
  return sum + Words(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#elif defined(__SSE2__)
  return sum + Words(_mm_madd_epi16(__m128i(a), __m128i(b)));
#else
  const auto x = int16x8_t(a);
  const auto y = int16x8_t(b);
  return sum + Words(vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
#endif
}

inline void multiply_panels(const std::int32_t* one, const std::int32_t* two, Size pairs,
                            std::int32_t* products) {
  constexpr Size lanes = Lanes<std::uint32_t>::count;
  const auto column = [&](Size j) {
    return two + j / integer_rows * integer_rows * pairs + j % integer_rows;
  };
  for (Size j = 0; j < 2 * integer_rows; j += 2 * lanes) {
    const std::int32_t* const columns[] = {column(j), column(j + lanes)};
    for (Size first = 0; first < integer_rows; first += tile_height) {
      Words sums[tile_height][2] = {};
      for (Size k = 0; k < pairs * integer_rows; k += integer_rows) {
        const Words left = *reinterpret_cast<const Words*>(columns[0] + k);
        const Words right = *reinterpret_cast<const Words*>(columns[1] + k);
#pragma GCC unroll 8
        for (int i = 0; i < tile_height; ++i) {
          const Words a = Words{} + static_cast<std::uint32_t>(one[k + first + i]);
          sums[i][0] = add_pairs(sums[i][0], a, left);
          sums[i][1] = add_pairs(sums[i][1], a, right);
        }
      }
#pragma GCC unroll 8
      for (int i = 0; i < tile_height; ++i) {
        auto* row = reinterpret_cast<Words*>(products + (first + i) * 2 * integer_rows + j);
        row[0] = sums[i][0];
        row[1] = sums[i][1];
      }
    }
  }
}

}  // namespace
}  // namespace shapejit::linalg
