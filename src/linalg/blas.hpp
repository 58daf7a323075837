#pragma once

#include "linalg/matrix.hpp"

// BLAS and LAPACK on row-major matrices. Each call runs on the calling thread alone, and any number
// of threads may call at once.
namespace shapejit::linalg {

/// result = scale · a · b + keep · result
void multiply(const Factor<double>& a, const Factor<double>& b, Out<double> result,
              double scale = 1, double keep = 0);
void multiply(const Factor<float>& a, const Factor<float>& b, Out<float> result, float scale = 1,
              float keep = 0);

/// The upper triangle of result = a · aᵀ + keep · result.
void multiply_by_transpose(const Factor<double>& a, Out<double> result, double keep);
void multiply_by_transpose(const Factor<float>& a, Out<float> result, float keep);

/// Householder's factorization panelᵀ = (I − V·T·Vᵀ)·R. Afterwards `panel` has Rᵀ on and below its
/// diagonal and Vᵀ, less its unit diagonal, above. `mixing`, a square with an edge of the panel's
/// shorter side, gets Tᵀ.
void factorize_panel(Out<double> panel, Out<double> mixing);

/// Cholesky's factorization of a band matrix, in place. Row i of `band` ends with the diagonal, and
/// has the entries to the left of it before. False if the matrix is not positive definite.
bool factorize_band(Out<double> band);

/// Replaces each row of `sides` by the x with matrix · x = that row, and destroys the matrix. False
/// if it is not positive definite.
bool solve_positive_definite(Out<double> matrix, Out<double> sides);

}  // namespace shapejit::linalg
