#include "model/subspace.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "model/products.hpp"

namespace shapejit::model {
namespace {

/// Scales the vector to length 1, and returns the length that it had.
double normalize(Dense<float> vector) {
  double squares = 0;
  for (const double value : vector.values()) squares += value * value;
  const double length = std::sqrt(squares);
  if (length == 0) return 0;
  for (float& value : vector.values()) value = static_cast<float>(value / length);
  return length;
}

void remove_span(const Stage& stage, Dense<const float> basis, Dense<float> vectors) {
  if (basis.rows == 0) return;
  const DenseBuffer<float> along(vectors.rows, basis.rows);
  tiled_multiply(stage, vectors, transposed(basis), along);
  tiled_multiply(stage, along, basis, vectors, -1, 1);
}

/// Makes the rows orthonormal to each other and to `basis`. Rows that are little but rounding once
/// that is done are dropped, and the others move up and are returned. It is done twice, since the
/// first time leaves the rounding of what it removed.
Dense<float> orthonormalize(const Stage& stage, Dense<const float> basis, Dense<float> vectors) {
  for (std::size_t i = 0; i < vectors.rows; ++i) normalize(vectors.row_range(i, 1));
  for (const double least_length : {1e-5, 0.5}) {
    remove_span(stage, basis, vectors);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < vectors.rows; ++i) {
      const Dense<float> vector = vectors.row_range(kept, 1);
      if (i != kept) copy_values(vectors.row_range(i, 1), vector);
      remove_span(stage, vectors.row_range(0, kept), vector);
      if (normalize(vector) > least_length) ++kept;
    }
    vectors = vectors.row_range(0, kept);
  }
  return vectors;
}

DenseBuffer<float> narrowed(Dense<const double> matrix) {
  DenseBuffer<float> result(matrix.rows, matrix.columns);
  copy_values<const double, float>(matrix, result);
  return result;
}

/// result = a · bᵀ
void inner_products(const Stage& stage, Dense<const float> a, Dense<const float> b,
                    Dense<double> result) {
  const DenseBuffer<float> products(a.rows, b.rows);
  tiled_multiply(stage, a, transposed(b), products);
  copy_values<float>(products, result);
}

}  // namespace

Subspace::Subspace(std::size_t capacity, Dense<const float> sides, HeldOut held_out)
    : sides_(sides),
      held_out_(std::move(held_out)),
      basis_(capacity, sides.columns),
      images_(capacity, sides.columns),
      held_out_basis_(capacity, held_out_.features.rows),
      normal_(capacity, capacity),
      projected_sides_(sides.rows, capacity) {}

Dense<float> Subspace::keep_new(const Stage& stage, Dense<float> directions) const {
  return orthonormalize(stage, basis_.row_range(0, size_), directions);
}

void Subspace::expand(const Stage& stage, Dense<const float> directions,
                      Dense<const float> products) {
  const std::size_t first = size_;
  size_ += directions.rows;
  copy_values(directions, basis_.row_range(first, directions.rows));
  copy_values(products, images_.row_range(first, directions.rows));
  project(stage, first);
}

void Subspace::project(const Stage& stage, std::size_t first) {
  const std::size_t count = size_ - first;
  const Dense<const float> added = basis_.row_range(first, count);
  const Dense<double> held = dense(held_out_basis_).row_range(0, size_);
  const Dense<double> added_held = held.row_range(first, count);
  inner_products(stage, added, held_out_.features, added_held);

  const Dense<double> sides = dense(projected_sides_).column_range(first, count);
  inner_products(stage, sides_, added, sides);
  multiply(transposed(dense(held_out_.targets)), transposed(added_held), sides, -1, 1);

  const Dense<double> normal = dense(normal_).row_range(0, size_).column_range(first, count);
  inner_products(stage, basis_.row_range(0, size_), images_.row_range(first, count), normal);
  multiply(held, transposed(added_held), normal, -1, 1);
}

void Subspace::shrink_to(const Stage& stage, const Solution& latest, const Solution& earlier) {
  const std::size_t targets = sides_.rows;
  const DenseBuffer<float> wanted(2 * targets, size_);
  set_to_zero<float>(wanted);
  copy_values(dense(latest.coordinates), wanted.row_range(0, targets));
  copy_values(dense(earlier.coordinates), wanted.row_range(targets, targets));
  const Dense<float> rotation = orthonormalize(stage, {}, wanted);
  const DenseBuffer<float> rotated(rotation.rows, basis_.columns);
  for (const Dense<float> vectors : {Dense<float>(basis_), Dense<float>(images_)}) {
    tiled_multiply(stage, rotation, vectors.row_range(0, size_), rotated);
    copy_values<float>(rotated, vectors);
  }
  size_ = rotation.rows;
  project(stage, 0);
}

std::optional<Subspace::Solution> Subspace::solve(double alpha) const {
  const Dense<const double> held = dense(held_out_basis_).row_range(0, size_);
  Matrix system(size_, size_);
  copy_values(dense(normal_).row_range(0, size_).column_range(0, size_), dense(system));
  for (std::size_t i = 0; i < size_; ++i) system(i, i) += alpha;
  Matrix sides(sides_.rows, size_);
  copy_values(dense(projected_sides_).column_range(0, size_), dense(sides));

  Solution solution{alpha, sides, 0, Matrix(held.columns, sides_.rows)};
  if (!solve_positive_definite(dense(system), dense(solution.coordinates))) return std::nullopt;
  solution.gain = std::inner_product(sides.values().begin(), sides.values().end(),
                                     solution.coordinates.values().begin(), 0.0);
  multiply(transposed(held), transposed(dense(solution.coordinates)),
           dense(solution.held_out_scores));
  for (std::size_t i = 0; i < solution.held_out_scores.values().size(); ++i) {
    const double error = solution.held_out_scores.values()[i] - held_out_.targets.values()[i];
    solution.held_out_error += error * error;
  }
  return solution;
}

void Subspace::write_weights(const Stage& stage, const Solution& solution,
                             Dense<float> weights) const {
  tiled_multiply(stage, narrowed(dense(solution.coordinates)), basis_.row_range(0, size_), weights);
}

void Subspace::write_residuals(const Stage& stage, const Solution& solution,
                               Dense<float> residuals) const {
  const DenseBuffer<float> coordinates = narrowed(dense(solution.coordinates));
  copy_values(sides_, residuals);
  tiled_multiply(stage, coordinates, images_.row_range(0, size_), residuals, -1, 1);
  tiled_multiply(stage, coordinates, basis_.row_range(0, size_), residuals,
                 static_cast<float>(-solution.alpha), 1);
  Matrix errors = solution.held_out_scores;
  for (std::size_t i = 0; i < errors.values().size(); ++i) {
    errors.values()[i] -= held_out_.targets.values()[i];
  }
  tiled_multiply(stage, transposed<float>(narrowed(dense(errors))), held_out_.features, residuals,
                 1, 1);
}

}  // namespace shapejit::model
