#pragma once

#include "base/stage.hpp"
#include "linalg/matrix.hpp"

namespace shapejit::linalg {

/// Householder's factorization panelᵀ = (I − V·T·Vᵀ)·R. Afterwards `panel` has Rᵀ on and below its
/// diagonal and Vᵀ, less its unit diagonal, above. `mixing`, a square with an edge of the panel's
/// shorter side, gets Tᵀ.
void factorize_panel(Out<double> panel, Out<double> mixing);

/// Cholesky's factorization of a band matrix, in place. Row i of `band` ends with the diagonal, and
/// has the entries to the left of it before. False if the matrix is not positive definite.
bool factorize_band(Out<double> band);

/// Replaces a symmetric matrix, of which it reads the upper triangle, by the lower triangular W
/// with matrix⁻¹ = Wᵀ·W. False if it is not positive definite.
bool invert_factor(const Stage& stage, Out<double> matrix);
bool invert_factor(const Stage& stage, Out<float> matrix);

/// Replaces each row of `sides` by the x with matrix · x = that row, and destroys the matrix. False
/// if it is not positive definite.
bool solve_positive_definite(Out<double> matrix, Out<double> sides);

}  // namespace shapejit::linalg
