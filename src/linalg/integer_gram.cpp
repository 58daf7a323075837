#include "linalg/integer_gram.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/round_up.hpp"
#include "base/rounding.hpp"
#include "base/vectorized.hpp"
#include "linalg/loops.hpp"

namespace shapejit::linalg {
namespace {

/// Each row has a step of its own in each slab of this many columns.
constexpr Index slab_columns = 2048;
/// Up to so many, a slab is too little work to share, and each thread takes whole ones.
constexpr Index most_rows_of_whole_slabs = 192;
constexpr Index tile_columns = 2 * integer_rows;

/// Returns the step. It brings the row's norm just below 2^15.5, so no inner product leaves 32
/// bits. `count` is a multiple of 32.
SHAPEJIT_VECTORIZED float round_row(const float* values, Index count, std::int16_t* levels) {
  float squares[32] = {};
  float peaks[32] = {};
  for (Index j = 0; j < count; j += 32) {
#pragma omp simd
    for (Index lane = 0; lane < 32; ++lane) {
      const float square = values[j + lane] * values[j + lane];
      squares[lane] += square;
      peaks[lane] = square > peaks[lane] ? square : peaks[lane];
    }
  }
  float total = 0;
  for (const float sum : squares) total += sum;
  const float step =
      std::max({std::sqrt(total) / 46'000, std::sqrt(std::ranges::max(peaks)) / 32'000, 1e-18F});
  const float inverse = 1 / step;
  for (Index j = 0; j < count; ++j) levels[j] = nearest_short_level(values[j] * inverse);
  return step;
}

/// Four rows at a time, so that the compiler can transpose them in registers.
SHAPEJIT_VECTORIZED void interleave(const std::int16_t* levels, Index pairs, std::int32_t* panel) {
  using Quad = std::int32_t __attribute__((vector_size(16)));
  for (Index k = 0; k < pairs; k += 4) {
    for (Index row = 0; row < integer_rows; row += 4) {
      Quad in[4];
      for (Index i = 0; i < 4; ++i)
        std::memcpy(&in[i], levels + 2 * ((row + i) * pairs + k), sizeof(Quad));
      const Quad a = __builtin_shufflevector(in[0], in[1], 0, 4, 1, 5);
      const Quad b = __builtin_shufflevector(in[0], in[1], 2, 6, 3, 7);
      const Quad c = __builtin_shufflevector(in[2], in[3], 0, 4, 1, 5);
      const Quad d = __builtin_shufflevector(in[2], in[3], 2, 6, 3, 7);
      const Quad out[] = {
          __builtin_shufflevector(a, c, 0, 1, 4, 5), __builtin_shufflevector(a, c, 2, 3, 6, 7),
          __builtin_shufflevector(b, d, 0, 1, 4, 5), __builtin_shufflevector(b, d, 2, 3, 6, 7)};
#pragma GCC unroll 4
      for (Index i = 0; i < 4; ++i)
        std::memcpy(panel + (k + i) * integer_rows + row, &out[i], sizeof(Quad));
    }
  }
}

SHAPEJIT_VECTORIZED void add_scaled(const std::int32_t* products, const double* __restrict steps,
                                    Index top, Index left, Out<double> gram) {
  const Index width = std::min(tile_columns, gram.cols() - left);
  for (Index i = 0; i < std::min(integer_rows, gram.rows() - top); ++i) {
    double* row = &gram(top + i, left);
    for (Index j = 0; j < width; ++j)
      row[j] += products[i * tile_columns + j] * (steps[top + i] * steps[left + j]);
  }
}

/// Adds the Gram matrices of slabs of up to `most_columns`.
class SlabAdder {
 public:
  SlabAdder(Index rows, Index most_columns)
      : storage_(large_matrix<std::int32_t>(round_up(rows, tile_columns),
                                            round_up(most_columns, 32) / 2)),
        steps_(storage_.rows()) {}

  void add(const Stage& whole, const RowReader& read, Index first, std::size_t width,
           Out<double> gram) {
    const Index rows = gram.rows();
    const Index padded_rows = storage_.rows();
    const Index pairs = round_up(width, 32) / 2;
    const auto panel = [&](Index row) { return storage_.data() + row * pairs; };
    const Stage stage = whole.sized_for(static_cast<double>(rows * (rows + 200) * pairs));
    stage.part(0, 0).for_each(padded_rows / integer_rows, [&](Index task, unsigned) {
      std::array<float, slab_columns> values{};
      Mat<std::int16_t> levels(integer_rows, 2 * pairs);
      for (Index i = 0, row = task * integer_rows; i < integer_rows; ++i, ++row) {
        if (row < rows) read(row, first, {values.data(), width});
        steps_[row] = round_row(values.data(), 2 * pairs, &levels(i, 0));
      }
      interleave(levels.data(), pairs, panel(task * integer_rows));
    });
    // A task keeps two pairs of panels in the cache while the others pass. The longest come first.
    const Index tasks = divide_up(padded_rows, 2 * tile_columns);
    // Few such tasks are too unequal, so several share the rows of each.
    const Index shares = tasks < 16 ? 4 : 1;
    stage.for_each(tasks * shares, [&](Index task, unsigned) {
      const Index start = (tasks - 1 - task / shares) * 2 * tile_columns;
      const Index stop = std::min(start + 2 * tile_columns, rows);
      std::array<std::int32_t, integer_rows * tile_columns> products;
      for (Index top = task % shares * integer_rows; top < stop; top += shares * integer_rows) {
        for (Index left = start; left < stop; left += tile_columns) {
          if (left + tile_columns <= top) continue;
          chosen_loops().multiply_panels(panel(top), panel(left), pairs, products.data());
          add_scaled(products.data(), steps_.data(), top, left, gram);
        }
      }
    });
  }

 private:
  Mat<std::int32_t> storage_;
  std::vector<double> steps_;
};

}  // namespace

void add_integer_gram(const Stage& stage, const RowReader& read, Index columns, Out<double> gram) {
  const Index rows = gram.rows();
  const Pieces slabs(columns, slab_columns);
  if (rows > most_rows_of_whole_slabs || stage.threads() == 1) {
    SlabAdder adder(rows, slabs.largest());
    for (std::size_t slab = 0; slab < slabs.count(); ++slab)
      adder.add(stage.step(slab, slabs.count()), read, slabs.first(slab), slabs.size(slab), gram);
    return;
  }
  // The terms are added in the order of the slabs, as above.
  const Pieces waves(slabs.count(), 3 * stage.threads());
  std::vector<std::optional<SlabAdder>> adders(stage.threads());
  Mat<double> terms(waves.largest() * rows, rows);
  for (std::size_t wave = 0; wave < waves.count(); ++wave) {
    stage.step(wave, waves.count()).for_each(waves.size(wave), [&](Index i, unsigned worker) {
      const RunOptions alone{.threads = 1};
      const std::size_t slab = waves.first(wave) + i;
      if (!adders[worker]) adders[worker].emplace(rows, slabs.largest());
      adders[worker]->add({alone, ""}, read, slabs.first(slab), slabs.size(slab),
                          terms.middleRows(i * rows, rows).setZero());
    });
    for (std::size_t i = 0; i < waves.size(wave); ++i) gram += terms.middleRows(i * rows, rows);
  }
}

std::uint64_t integer_gram_bytes(std::size_t rows) {
  return round_up(rows, tile_columns) * (slab_columns * sizeof(std::int16_t) + sizeof(double));
}

}  // namespace shapejit::linalg
