#include "linalg/factorizations.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Householder>
#include <algorithm>
#include <cmath>

#include "base/round_up.hpp"
#include "linalg/multiply.hpp"

namespace shapejit::linalg {
namespace {

template <class T>
bool invert_small_factor(Out<T> matrix) {
  const Eigen::LLT<Mat<double>, Eigen::Upper> factor(matrix.template cast<double>());
  if (factor.info() != Eigen::Success) return false;
  Mat<double> inverse = Mat<double>::Identity(matrix.rows(), matrix.rows());
  factor.matrixL().solveInPlace(inverse);
  matrix = inverse.cast<T>();
  return matrix.allFinite();
}

// Block elimination. The same steps turn the identity into W, which grows in the lower triangle as
// the upper one is used up.
template <class T>
bool invert_in_blocks(const Stage& whole, Out<T> matrix) {
  const Index edge = matrix.rows();
  if (edge <= 24) return invert_small_factor(matrix);
  const Index step = edge > 768 ? 192 : edge > 192 ? 48 : 24;
  matrix.template triangularView<Eigen::StrictlyLower>().setZero();
  Mat<T> pivot_rows(step, edge);
  for (Index first = 0; first < edge; first += step) {
    const Index height = std::min(step, edge - first);
    const Index end = first + height;
    const Stage stage = whole.step(first / step, divide_up(edge, step))
                            .sized_for(static_cast<double>(height * edge * (edge - first)));
    Out<T> corner = matrix.block(first, first, height, height);
    if (!invert_in_blocks(stage.part(0, 0).with_at_most(1), corner)) return false;
    Out<T> pivots = pivot_rows.topRows(height);
    const Pieces strips(edge, 192);
    stage.part(0, 0).for_each(strips.count(), [&](Index strip, unsigned) {
      multiply(corner, strips.columns_of(matrix.middleRows(first, height), strip),
               strips.columns_of(pivots, strip));
    });
    pivots.middleCols(first, height) = corner;
    matrix.block(first, 0, height, end) = pivots.leftCols(end);
    matrix.block(first, end, height, edge - end).setZero();
    const Index band = step * divide_up(192, step);
    // Each band is a task on the right and one on the left, or the last steps would have too few.
    stage.for_each(2 * divide_up(edge - end, band), [&](Index task, unsigned) {
      const Index row = end + task / 2 * band;
      const Index count = std::min(band, edge - row);
      const Mat<T> factors = pivots.middleCols(row, count).transpose();
      if (task % 2 == 1)
        return multiply(factors, pivots.leftCols(end), matrix.block(row, 0, count, end), -1, 1);
      multiply_upper(factors, pivots.rightCols(edge - row),
                     matrix.block(row, row, count, edge - row), -1, 1);
      matrix.block(row, row, count, count)
          .template triangularView<Eigen::StrictlyLower>()
          .setZero();
    });
  }
  return true;
}

}  // namespace

void factorize_panel(Out<double> panel, Out<double> mixing) {
  mixing.setZero();
  for (Index i = 0; i < mixing.rows(); ++i) {
    auto vector = panel.row(i).tail(panel.cols() - i);
    double diagonal = 0;
    vector.makeHouseholderInPlace(mixing(i, i), diagonal);
    vector[0] = 1;
    for (Index k = 0; k < panel.rows(); ++k) {
      auto other = panel.row(k).tail(vector.size());
      const double along = k == i ? 0 : mixing(i, i) * other.dot(vector);
      if (k < i) mixing.row(i).head(k + 1) -= along * mixing.row(k).head(k + 1);
      if (k > i) other -= along * vector;
    }
    vector[0] = diagonal;
  }
}

bool factorize_band(Out<double> band) {
  const Index width = band.cols() - 1;
  for (Index i = 0; i < band.rows(); ++i) {
    const Index first = std::max<Index>(i - width, 0);
    for (Index j = first; j <= i; ++j) {
      const auto known = [&](Index row) {
        return band.row(row).segment(width + first - row, j - first);
      };
      double& entry = band(i, width + j - i);
      entry -= known(i).dot(known(j));
      if (j == i && !(entry > 0)) return false;
      entry = j == i ? std::sqrt(entry) : entry / band(j, width);
    }
  }
  return true;
}

bool invert_factor(const Stage& stage, Out<double> matrix) {
  return invert_in_blocks(stage, matrix);
}

bool invert_factor(const Stage& stage, Out<float> matrix) {
  return invert_in_blocks(stage, matrix);
}

bool solve_positive_definite(Out<double> matrix, Out<double> sides) {
  const RunOptions alone{.threads = 1};
  if (!invert_factor({alone, ""}, matrix)) return false;
  Mat<double> halfway(sides.rows(), sides.cols());
  multiply(sides, matrix.transpose(), halfway);
  multiply(halfway, matrix, sides);
  return true;
}

}  // namespace shapejit::linalg
