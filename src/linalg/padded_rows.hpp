#pragma once

#include <span>

#include "base/round_up.hpp"
#include "linalg/matrix.hpp"

namespace shapejit::linalg {

/// An odd number of cache lines. Rows that lie a multiple of 4 kB apart share a few sets of the
/// cache, and a product then takes twice as long.
template <class T>
constexpr Index padded_stride(Index columns) {
  constexpr Index line = 64 / sizeof(T);
  return (divide_up(columns, line) | 1) * line;
}

template <class T>
using StridedRows =
    Eigen::Map<std::conditional_t<std::is_const_v<T>, const Mat<std::remove_const_t<T>>, Mat<T>>, 0,
               Eigen::OuterStride<>>;

/// An uninitialized matrix whose rows start on cache lines, padded_stride() apart.
template <class T>
class PaddedRows {
 public:
  PaddedRows() = default;
  PaddedRows(Index rows, Index columns) : rows_(rows), columns_(columns) {
    const std::size_t size = rows * padded_stride<T>(columns);
    ask_for_huge_pages(values_.reserve(size), size * sizeof(T));
  }

  StridedRows<T> all() const {
    return {values_.data(), rows_, columns_, padded_stride<T>(columns_)};
  }
  /// With the padding.
  std::span<T> memory() const {
    return {values_.data(), static_cast<std::size_t>(rows_ * padded_stride<T>(columns_))};
  }

 private:
  Index rows_ = 0;
  Index columns_ = 0;
  Buffer<T> values_;
};

}  // namespace shapejit::linalg
