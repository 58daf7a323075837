#pragma once

#include <cstddef>
#include <cstdint>

// The inner loops of the large products. They keep no state, so any number of threads may call.
namespace shapejit::linalg {

template <class T>
struct Strided {
  const T* first;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;
};

/// result = scale · a · b + keep · result. Where `keep` is 0, the result is not read.
template <class T>
struct Product {
  Strided<T> a;
  Strided<T> b;
  T* result;
  std::ptrdiff_t result_stride;
  std::ptrdiff_t rows;
  std::ptrdiff_t columns;
  std::ptrdiff_t depth;  ///< At least 1.
  T scale;
  T keep;
  bool upper_only;  ///< What lies below the diagonal may be left out.
  T* scratch;       ///< min(depth, block_depth) · (min(columns, block_width) + 64) values.
};

/// A sum runs in order through each block, so all CPUs with fused multiply-add give the same bits.
inline constexpr std::ptrdiff_t block_depth = 256;
inline constexpr std::ptrdiff_t block_width = 192;
/// Up to this many rows, a product is faster without copies of its factors.
inline constexpr std::ptrdiff_t most_thin_rows = 64;

/// An integer panel has this many rows: pair after pair of 16-bit columns, and in each the rows.
inline constexpr std::ptrdiff_t integer_rows = 16;

/// A few rows of floats, a large matrix that is read once and where it lies, and what their product
/// is added to. The values of each row are contiguous.
template <class Stored>
struct ThinProduct {
  const float* few;
  std::ptrdiff_t few_stride;
  std::ptrdiff_t few_rows;
  const Stored* large;
  std::ptrdiff_t large_stride;
  std::ptrdiff_t large_rows;
  std::ptrdiff_t large_columns;
  float* result;
  std::ptrdiff_t result_stride;
};

/// The same with the few rows in 16 bits, which takes half the time. Sums are exact in 32 bits over
/// a run, and go on in floats: rounded_rows.hpp makes the rows small enough for that.
struct RoundedProduct {
  const std::int16_t* few;  ///< Each row is filled up with zeros to a multiple of combined_run.
  std::ptrdiff_t few_stride;
  std::ptrdiff_t few_rows;
  const float* steps;  ///< Of each row; in combining, run after run.
  const std::int16_t* large;
  std::ptrdiff_t large_stride;
  std::ptrdiff_t large_rows;
  std::ptrdiff_t large_columns;
  float* result;
  std::ptrdiff_t result_stride;
};

/// What a byte of paired rows counts in: see levels.hpp.
inline constexpr int paired_step = 128;

inline constexpr std::ptrdiff_t combined_run = 32;
/// It has four sums, which take turns at its pairs of columns.
inline constexpr std::ptrdiff_t projected_run = 1024;

struct Loops {
  void (*multiply64)(const Product<double>&);
  void (*multiply32)(const Product<float>&);
  /// Writes the inner products, modulo 2³², of the rows of one panel with those of two consecutive
  /// ones.
  void (*multiply_panels)(const std::int32_t* one, const std::int32_t* two, std::ptrdiff_t pairs,
                          std::int32_t* products);
  /// result += few · large
  void (*combine32)(const ThinProduct<float>&);
  void (*combine16)(const ThinProduct<std::int16_t>&);
  /// result += few · largeᵀ
  void (*project32)(const ThinProduct<float>&);
  void (*project16)(const ThinProduct<std::int16_t>&);
  void (*combine_rounded)(const RoundedProduct&);
  void (*project_rounded)(const RoundedProduct&);
  void (*combine_paired)(const RoundedProduct&);
  void (*project_paired)(const RoundedProduct&);
};

extern const Loops baseline_loops, avx2_loops, avx512_loops, vnni_loops;

/// For this CPU, or for the one that SHAPEJIT_CPU names.
const Loops& chosen_loops();

}  // namespace shapejit::linalg
