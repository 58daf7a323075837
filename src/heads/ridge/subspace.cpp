#include "ridge/subspace.hpp"

#include "linalg/factorizations.hpp"
#include "linalg/products.hpp"

namespace shapejit::ridge {
namespace {

/// Scales the vector to length 1, and returns the length that it had.
double normalize(Out<float> vector) {
  const double length = vector.cast<double>().norm();
  if (length > 0) vector = (vector.cast<double>() / length).cast<float>();
  return length;
}

void remove_span(const Stage& stage, const In<float>& basis, Out<float> vectors) {
  if (basis.rows() == 0) return;
  Mat<float> along(vectors.rows(), basis.rows());
  tiled_multiply(stage, vectors, basis.transpose(), along);
  tiled_multiply(stage, along, basis, vectors, -1, 1);
}

/// Makes the rows orthonormal to each other and to `basis`. Rows that are little but rounding once
/// that is done are dropped, and the others move up and are returned. It is done twice, since the
/// first time leaves the rounding of what it removed.
Out<float> orthonormalize(const Stage& stage, const In<float>& basis, Out<float> vectors) {
  Index count = vectors.rows();
  for (Index i = 0; i < count; ++i) normalize(vectors.middleRows(i, 1));
  for (const double least_length : {1e-5, 0.5}) {
    remove_span(stage, basis, vectors.topRows(count));
    Index kept = 0;
    for (Index i = 0; i < count; ++i) {
      vectors.row(kept) = vectors.row(i);
      remove_span(stage, vectors.topRows(kept), vectors.middleRows(kept, 1));
      if (normalize(vectors.middleRows(kept, 1)) > least_length) ++kept;
    }
    count = kept;
  }
  return vectors.topRows(count);
}

/// a · bᵀ
Mat<double> inner_products(const Stage& stage, const In<float>& a, const In<float>& b) {
  Mat<float> products(a.rows(), b.rows());
  tiled_multiply(stage, a, b.transpose(), products);
  return products.cast<double>();
}

}  // namespace

Subspace::Subspace(Index capacity, const In<float>& sides, const HeldOut& held_out)
    : sides_(sides),
      held_out_(held_out),
      basis_(capacity, sides.cols()),
      images_(capacity, sides.cols()),
      held_out_basis_(capacity, held_out_.features.rows()),
      normal_(Mat<double>::Zero(capacity, capacity)),
      projected_sides_(sides.rows(), capacity) {}

Out<float> Subspace::keep_new(const Stage& stage, Out<float> directions) const {
  return orthonormalize(stage, basis_.topRows(size_), directions);
}

void Subspace::expand(const Stage& stage, const In<float>& directions, const In<float>& products) {
  const Index first = size_;
  size_ += directions.rows();
  basis_.middleRows(first, directions.rows()) = directions;
  images_.middleRows(first, directions.rows()) = products;
  project(stage, first);
}

void Subspace::project(const Stage& stage, Index first) {
  const Index count = size_ - first;
  const In<float> added = basis_.middleRows(first, count);
  held_out_basis_.middleRows(first, count) = inner_products(stage, added, held_out_.features);
  projected_sides_.middleCols(first, count) = inner_products(stage, sides_, added);
  normal_.topRows(size_).middleCols(first, count) =
      inner_products(stage, basis_.topRows(size_), images_.middleRows(first, count));
}

void Subspace::shrink_to(const Stage& stage, const Solution& latest, const Solution& earlier) {
  const Index targets = sides_.rows();
  Mat<float> wanted = Mat<float>::Zero(2 * targets, size_);
  wanted.topRows(targets) = latest.coordinates.cast<float>();
  wanted.bottomLeftCorner(targets, earlier.coordinates.cols()) = earlier.coordinates.cast<float>();
  const In<float> rotation = orthonormalize(stage, wanted.topRows(0), wanted);
  Mat<float> rotated(rotation.rows(), basis_.cols());
  for (Mat<float>* vectors : {&basis_, &images_}) {
    tiled_multiply(stage, rotation, vectors->topRows(size_), rotated);
    vectors->topRows(rotated.rows()) = rotated;
  }
  size_ = rotation.rows();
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
  solution.held_out_error = (solution.held_out_scores - held_out_.targets).squaredNorm();
  return solution;
}

Mat<float> Subspace::weights_of(const Stage& stage, const Solution& solution) const {
  const Mat<float> coordinates = solution.coordinates.cast<float>();
  Mat<float> weights(sides_.rows(), sides_.cols());
  tiled_multiply(stage, coordinates, basis_.topRows(size_), weights);
  return weights;
}

void Subspace::write_residuals(const Stage& stage, const Solution& solution,
                               Out<float> residuals) const {
  const Mat<float> coordinates = solution.coordinates.cast<float>();
  residuals = sides_;
  tiled_multiply(stage, coordinates, images_.topRows(size_), residuals, -1, 1);
  tiled_multiply(stage, coordinates, basis_.topRows(size_), residuals,
                 static_cast<float>(-solution.alpha), 1);
}

}  // namespace shapejit::ridge
