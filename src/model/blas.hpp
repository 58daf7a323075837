#pragma once

#include <cstddef>
#include <type_traits>

#include "model/dense.hpp"

// BLAS and LAPACK on row-major matrices. Each call runs on the calling thread alone, and any number
// of threads may call at once.
namespace shapejit::model {

/// A factor of a product: a matrix, or its transpose.
template <class T>
struct Factor {
  Dense<const T> stored;
  bool is_transposed = false;

  Factor(Dense<const T> matrix, bool transpose = false)
      : stored(matrix), is_transposed(transpose) {}
  Factor(Dense<T> matrix) : stored(matrix) {}

  std::size_t rows() const { return is_transposed ? stored.columns : stored.rows; }
  std::size_t columns() const { return is_transposed ? stored.rows : stored.columns; }
  Factor transpose() const { return {stored, !is_transposed}; }
  Factor row_range(std::size_t first, std::size_t count) const {
    return {is_transposed ? stored.column_range(first, count) : stored.row_range(first, count),
            is_transposed};
  }
  Factor column_range(std::size_t first, std::size_t count) const {
    return transpose().row_range(first, count).transpose();
  }
};

template <class T>
Factor<std::remove_const_t<T>> transposed(Dense<T> matrix) {
  return {matrix, true};
}

/// result = scale · a · b + keep · result
void multiply(Factor<double> a, Factor<double> b, Dense<double> result, double scale = 1,
              double keep = 0);
void multiply(Factor<float> a, Factor<float> b, Dense<float> result, float scale = 1,
              float keep = 0);

/// The upper triangle of result = a · aᵀ + keep · result.
void multiply_by_transpose(Factor<double> a, Dense<double> result, double keep);
void multiply_by_transpose(Factor<float> a, Dense<float> result, float keep);

/// Householder's factorization panelᵀ = (I − V·T·Vᵀ)·R. Afterwards `panel` has Rᵀ on and below its
/// diagonal and Vᵀ, less its unit diagonal, above. `mixing`, a square with an edge of the panel's
/// shorter side, gets Tᵀ.
void factorize_panel(Dense<double> panel, Dense<double> mixing);

/// Cholesky's factorization of a band matrix, in place. Row i of `band` ends with the diagonal, and
/// has the entries to the left of it before. False if the matrix is not positive definite.
bool factorize_band(Dense<double> band);

/// Replaces each row of `sides` by the x with matrix · x = that row, and destroys the matrix. False
/// if it is not positive definite.
bool solve_positive_definite(Dense<double> matrix, Dense<double> sides);

}  // namespace shapejit::model
