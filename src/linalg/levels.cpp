#include "linalg/levels.hpp"

#include <algorithm>

#include "base/vectorized.hpp"

namespace shapejit::linalg {
namespace {

SHAPEJIT_VECTORIZED void pair_two(const std::int16_t* lower, const std::int16_t* upper, Index count,
                                  std::int16_t* paired) {
  const auto byte_of = [](std::int16_t level) {
    return static_cast<std::uint16_t>(level + (256 * paired_step + paired_step / 2)) / paired_step &
           0xff;
  };
#pragma omp simd
  for (Index j = 0; j < count; ++j)
    paired[j] = static_cast<std::int16_t>(byte_of(upper[j]) << 8 | byte_of(lower[j]));
}

SHAPEJIT_VECTORIZED void unpair(const std::int16_t* paired, bool is_upper, Index count,
                                std::int16_t* __restrict levels) {
  const auto factor = static_cast<std::int16_t>(is_upper ? 1 : 256);
  for (Index j = 0; j < count; ++j)
    levels[j] = static_cast<std::int16_t>((static_cast<std::int16_t>(paired[j] * factor) >> 8) *
                                          paired_step);
}

}  // namespace

void pair_rows(const std::int16_t* even, const std::int16_t* odd, Index count,
               std::int16_t* paired) {
  pair_two(even, odd, count, paired);
}

Levels Levels::band(Index first, Index count) const {
  Levels part = *this;
  part.first_ = memory_of(first);
  part.rows_ = count;
  return part;
}

void Levels::copy_row(Index row, Index column, Out<std::int16_t> result) const {
  if (packing_ == Packing::paired) {
    unpair(memory_of(row) + column, row % 2 == 1, result.cols(), result.data());
  } else {
    std::copy_n(memory_of(row) + column, result.cols(), result.data());
  }
}

StridedRows<const std::int16_t> Levels::plain(Index row, Index column, Index height, Index width,
                                              Mat<std::int16_t>& room) const {
  if (packing_ == Packing::plain) return {memory_of(row) + column, height, width, stride_};
  room.resize(height, width);
  for (Index i = 0; i < height; ++i) copy_row(row + i, column, room.row(i));
  return {room.data(), height, width, width};
}

}  // namespace shapejit::linalg
