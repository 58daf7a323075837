#include "forest/table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/random.hpp"
#include "base/round_up.hpp"
#include "base/vectorized.hpp"

namespace shapejit::forest {
namespace {

/// The series whose features are at hand at once. The first of them set the scales.
std::size_t run_length(std::size_t columns) {
  return std::clamp<std::size_t>((1 << 20) / columns, 64, 1024);
}

[[gnu::always_inline]] inline float median_of(float a, float b, float c) {
  const float low = a < b ? a : b;
  const float high = a < b ? b : a;
  return c < low ? low : c > high ? high : c;
}

/// A center is the median of three medians of three. A width is a multiple of the geometric mean of
/// the distances from it that are not 0. Wild values move neither by much.
SHAPEJIT_VECTORIZED void find_scales(const float* features, std::size_t rows, std::size_t columns,
                                     float* centers, float* widths, std::int32_t* counts) {
  const float* some[9];
  for (std::size_t i = 0; i < 9; ++i) some[i] = features + i % rows * columns;
#pragma omp simd
  for (std::size_t j = 0; j < columns; ++j) {
    centers[j] = median_of(median_of(some[0][j], some[1][j], some[2][j]),
                           median_of(some[3][j], some[4][j], some[5][j]),
                           median_of(some[6][j], some[7][j], some[8][j]));
  }
  std::int32_t* const sums = counts + columns;
  for (std::size_t i = 0; i < rows; ++i) {
#pragma omp simd
    for (std::size_t j = 0; j < columns; ++j) {
      // The bits of a float grow as its logarithm.
      const auto bits =
          std::bit_cast<std::int32_t>(std::abs(features[i * columns + j] - centers[j]));
      sums[j] += bits >> 8;
      counts[j] += bits > 0 ? 1 : 0;
    }
  }
  for (std::size_t j = 0; j < columns; ++j) {
    // A feature that the first series agree on may vary in others, but not by rounding alone.
    const float usual = counts[j] > 0 ? std::bit_cast<float>(sums[j] / counts[j] << 8) : 0x1p-8F;
    widths[j] = std::max({4.5F * usual, 0x1p-12F * std::abs(centers[j]), 1e-30F});
  }
}

/// From at most 256 rows, whose sums fit.
ByteScales learn_scales(const float* features, std::size_t rows, std::size_t columns) {
  ByteScales scales{std::vector<float>(columns), std::vector<float>(columns)};
  std::vector<std::int32_t> room(2 * columns);
  find_scales(features, std::min<std::size_t>(rows, 256), columns, scales.centers.data(),
              scales.widths.data(), room.data());
  return scales;
}

/// Appends the columns from `first` to `end` in random order, repeated to fill their last strip.
void deal_columns(std::size_t first, std::size_t end, Random random,
                  std::vector<std::uint32_t>& places) {
  std::vector<std::uint32_t> own(end - first);
  std::iota(own.begin(), own.end(), first);
  random.sample_to_front(std::span(own), own.size());
  for (std::size_t at = 0; at < round_up(own.size(), strip_width); ++at)
    places.push_back(own[at % own.size()]);
}

}  // namespace

std::uint64_t Table::bytes_for(std::size_t rows, std::size_t columns) {
  return (rows + (std::min(rows, run_length(columns)) + 8) * sizeof(float)) *
         (columns + 2 * strip_width);
}

Table::Table(const Stage& stage, std::span<const std::size_t> rows, std::size_t columns,
             const ForestProblem& problem, const Writer& write)
    : rows_(rows.size()), plain_strips_(divide_up(columns - problem.facts, strip_width)) {
  deal_columns(0, columns - problem.facts, Random(problem.seed, {0}), columns_);
  deal_columns(columns - problem.facts, columns, Random(problem.seed, {1}), columns_);
  std::uint8_t* const bytes = bytes_.reserve(rows_ * columns_.size());
  ask_for_huge_pages(bytes, rows_ * columns_.size());
  const Pieces runs(rows_, run_length(columns));
  Buffer<float> buffer;
  float* const features = buffer.reserve(runs.largest() * columns);
  for (std::size_t run = 0; run < runs.count(); ++run) {
    const Stage step = stage.step(run, runs.count());
    write(step.part(0, 0.9), runs.part_of(rows, run), features);
    if (run == 0) scales_ = learn_scales(features, runs.size(0), columns);
    const Pieces tasks(runs.size(run), 16);
    const ParallelTask task = [&](std::size_t index, unsigned) {
      std::vector<std::uint8_t> row(columns);
      for (std::size_t i = tasks.first(index); i < tasks.first(index + 1); ++i) {
        scales_.apply(features + i * columns, row.data());
        for (std::size_t s = 0; s < strips(); ++s) {
          std::uint8_t* const lanes = bytes + (s * rows_ + runs.first(run) + i) * strip_width;
          std::transform(&columns_[s * strip_width], &columns_[s * strip_width] + strip_width,
                         lanes, [from = row.data()](std::uint32_t j) { return from[j]; });
        }
      }
    };
    step.part(0.9, 1)
        .sized_for(20 * static_cast<double>(runs.size(run) * columns))
        .for_each(tasks.count(), task);
  }
}

}  // namespace shapejit::forest
