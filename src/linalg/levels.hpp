#pragma once

#include <cstdint>

#include "linalg/loops.hpp"
#include "linalg/padded_rows.hpp"

namespace shapejit::linalg {

/// Paired rows are rounded to multiples of paired_step. Row i of the memory then has row 2i in its
/// lower bytes and row 2i + 1 in its upper ones, so a product reads half as much.
enum class Packing : std::uint8_t { plain, paired };

inline constexpr int greatest_paired_level = INT8_MAX * paired_step;

/// No magnitude may be above greatest_paired_level. `paired` may be one of the others.
void pair_rows(const std::int16_t* even, const std::int16_t* odd, Index count,
               std::int16_t* paired);

/// A view of a large matrix of whole numbers.
class Levels {
 public:
  explicit Levels(const In<std::int16_t>& memory) : Levels(memory, memory.rows(), Packing::plain) {}
  Levels(const In<std::int16_t>& memory, Index rows, Packing packing)
      : first_(memory.data()),
        rows_(rows),
        columns_(memory.cols()),
        stride_(memory.rowStride()),
        packing_(packing) {}

  Index rows() const { return rows_; }
  Index cols() const { return columns_; }
  Packing packing() const { return packing_; }
  const std::int16_t* data() const { return first_; }
  Index stride() const { return stride_; }

  /// `first` is even.
  Levels band(Index first, Index count) const;
  /// As many values as `result` has, from a column on.
  void copy_row(Index row, Index column, Out<std::int16_t> result) const;
  /// A part, which lies in `room` if the rows are paired.
  StridedRows<const std::int16_t> plain(Index row, Index column, Index height, Index width,
                                        Mat<std::int16_t>& room) const;

 private:
  const std::int16_t* memory_of(Index row) const {
    return first_ + (packing_ == Packing::paired ? row / 2 : row) * stride_;
  }

  const std::int16_t* first_;
  Index rows_;
  Index columns_;
  Index stride_;
  Packing packing_;
};

}  // namespace shapejit::linalg
