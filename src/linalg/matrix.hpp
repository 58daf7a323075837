#pragma once

#include <Eigen/Core>

#include "base/buffer.hpp"
#include "shapejit/matrix.hpp"

namespace shapejit {
namespace linalg {

using Eigen::Index;

template <class T>
using Mat = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
/// Any block of a matrix, to read or to write.
template <class T>
using In = Eigen::Ref<const Mat<T>>;
template <class T>
using Out = Eigen::Ref<Mat<T>>;

/// A factor of a product: any block of a matrix, or its transpose.
template <class T>
struct Factor : Eigen::Map<const Mat<T>, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>> {
  template <class Block>
    requires std::is_same_v<typename Block::Scalar, T>
  Factor(const Block& a)
      : Factor::Map(a.data(), a.rows(), a.cols(), {a.rowStride(), a.colStride()}) {}
};

template <class T>
auto mapped(T* values, Index rows, Index columns) {
  return Eigen::Map<
      std::conditional_t<std::is_const_v<T>, const Mat<std::remove_const_t<T>>, Mat<T>>>(
      values, rows, columns);
}
auto mapped(auto& matrix) {
  return mapped(matrix.values().data(), matrix.rows(), matrix.columns());
}

/// Uninitialized.
template <class T>
Mat<T> large_matrix(Index rows, Index columns) {
  Mat<T> matrix(rows, columns);
  ask_for_huge_pages(matrix.data(), matrix.size() * sizeof(T));
  return matrix;
}

}  // namespace linalg

namespace ridge {
using namespace linalg;
}
}  // namespace shapejit
