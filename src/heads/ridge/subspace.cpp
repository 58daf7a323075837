#include "ridge/subspace.hpp"

#include "linalg/factorizations.hpp"
#include "linalg/products.hpp"

namespace shapejit::ridge {
namespace {

// In these functions a vector is the first `width` values of a row, and the others follow along.

/// Scales the vector to length 1, and returns the length that it had.
double normalize(Out<float> row, Index width) {
  const double length = row.leftCols(width).cast<double>().norm();
  if (length > 0) row = (row.cast<double>() * (1 / length)).cast<float>();
  return length;
}

void remove_span(const Stage& stage, const In<float>& basis, Out<float> rows, Index width) {
  if (basis.rows() == 0) return;
  Mat<float> along(rows.rows(), basis.rows());
  tiled_multiply(stage, rows.leftCols(width), basis.leftCols(width).transpose(), along);
  tiled_multiply(stage, along, basis, rows, -1, 1);
}

/// Vectors of length 1 are little but rounding if no more is left of them. Orthonormalizing takes
/// two rounds, since the first leaves the rounding of what it removed.
constexpr double least_left_at_first = 1e-5;
constexpr double least_left_at_last = 0.5;

/// One round of making the vectors orthonormal to each other and to `basis`. Those that are not
/// dropped move up, and their number is returned.
Index orthonormalize(const Stage& stage, const In<float>& basis, Out<float> rows, Index width,
                     double least_left) {
  remove_span(stage, basis, rows, width);
  Index kept = 0;
  for (Index i = 0; i < rows.rows(); ++i) {
    if (kept < i) rows.row(kept) = rows.row(i);
    remove_span(stage, rows.topRows(kept), rows.middleRows(kept, 1), width);
    if (normalize(rows.middleRows(kept, 1), width) > least_left) ++kept;
  }
  return kept;
}

Index orthonormalize_at_first(const Stage& stage, const In<float>& basis, Out<float> vectors) {
  for (Index i = 0; i < vectors.rows(); ++i) normalize(vectors.middleRows(i, 1), vectors.cols());
  return orthonormalize(stage, basis, vectors, vectors.cols(), least_left_at_first);
}

/// a · bᵀ
Mat<double> inner_products(const Stage& stage, const In<float>& a, const In<float>& b) {
  Mat<float> products(a.rows(), b.rows());
  tiled_multiply(stage, a, b.transpose(), products);
  return products.cast<double>();
}

}  // namespace

Subspace::Subspace(Index capacity, const In<float>& sides, const Mat<double>& held_out)
    : sides_(sides),
      held_out_(held_out),
      measured_(large_matrix<float>(capacity, 2 * sides.cols() + held_out.rows())),
      held_out_basis_(capacity, held_out.rows()),
      normal_(Mat<double>::Zero(capacity, capacity)),
      projected_sides_(sides.rows(), capacity) {}

Index Subspace::keep_new(const Stage& stage, Out<float> directions) const {
  return orthonormalize_at_first(stage, basis(), directions);
}

bool Subspace::expand(const Stage& stage, const In<float>& measured) {
  const Index first = size_;
  Out<float> added = measured_.middleRows(first, measured.rows());
  added = measured.leftCols(added.cols());
  size_ +=
      orthonormalize(stage, measured_.topRows(first), added, sides_.cols(), least_left_at_last);
  project(stage, first);
  return size_ > first;
}

void Subspace::project(const Stage& stage, Index first) {
  const Index count = size_ - first;
  held_out_basis_.middleRows(first, count) =
      measured_.middleRows(first, count).rightCols(held_out_.rows()).cast<double>();
  projected_sides_.middleCols(first, count) =
      inner_products(stage, sides_, basis().bottomRows(count));
  normal_.topRows(size_).middleCols(first, count) =
      inner_products(stage, images().bottomRows(count), basis()).transpose();
}

void Subspace::shrink_to(const Stage& stage, const Solution& latest, const Solution& earlier) {
  const Index targets = sides_.rows();
  Mat<float> wanted = Mat<float>::Zero(2 * targets, size_);
  wanted.topRows(targets) = latest.coordinates.cast<float>();
  wanted.bottomLeftCorner(targets, earlier.coordinates.cols()) = earlier.coordinates.cast<float>();
  Index count = orthonormalize_at_first(stage, wanted.topRows(0), wanted);
  count =
      orthonormalize(stage, wanted.topRows(0), wanted.topRows(count), size_, least_left_at_last);
  Mat<float> rotated(count, measured_.cols());
  tiled_multiply(stage, wanted.topRows(count), measured_.topRows(size_), rotated);
  measured_.topRows(count) = rotated;
  size_ = count;
  project(stage, 0);
}

std::optional<Subspace::Solution> Subspace::solve(double alpha) const {
  const In<double> held = held_out_basis_.topRows(size_);
  Mat<double> system = normal_.topLeftCorner(size_, size_);
  system.diagonal().array() += alpha;
  const In<double> sides = projected_sides_.leftCols(size_);

  Solution solution{alpha, sides, 0, Mat<double>(held.cols(), sides_.rows())};
  if (!solve_positive_definite(system, solution.coordinates)) return std::nullopt;
  solution.gain = sides.cwiseProduct(solution.coordinates).sum();
  multiply(held.transpose(), solution.coordinates.transpose(), solution.held_out_scores);
  solution.held_out_error = (solution.held_out_scores - held_out_).squaredNorm();
  return solution;
}

Mat<float> Subspace::weights_of(const Stage& stage, const Solution& solution) const {
  const Mat<float> coordinates = solution.coordinates.cast<float>();
  Mat<float> weights(sides_.rows(), sides_.cols());
  tiled_multiply(stage, coordinates, basis(), weights);
  return weights;
}

void Subspace::write_residuals(const Stage& stage, const Solution& solution,
                               Out<float> residuals) const {
  const Mat<float> coordinates = solution.coordinates.topRows(residuals.rows()).cast<float>();
  residuals = sides_.topRows(residuals.rows());
  tiled_multiply(stage, coordinates, images(), residuals, -1, 1);
  tiled_multiply(stage, coordinates, basis(), residuals, static_cast<float>(-solution.alpha), 1);
}

}  // namespace shapejit::ridge
