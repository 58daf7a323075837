#pragma once

#include <optional>
#include <vector>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"

namespace shapejit::linalg {

/// The Cholesky factor L of a band matrix.
class BandFactor {
 public:
  explicit BandFactor(Mat<double> band) : band_(std::move(band)) {}

  /// result = L⁻¹ · columns. The two may be the same.
  void forward(const In<double>& columns, Out<double> result) const;
  /// columns ← L⁻ᵀ · columns
  void backward(Out<double> columns) const;
  /// The geometric mean of the eigenvalues of L·Lᵀ.
  double typical_eigenvalue() const;

 private:
  Mat<double> band_;
};

/// A symmetric matrix as A = Q·B·Qᵀ, with Q orthogonal and B banded. Then A + αI = Q·L·Lᵀ·Qᵀ costs
/// next to nothing for each further α. An eigendecomposition would do the same, but this takes less
/// arithmetic, and all of it in matrix products, which threads can share and a caller can cancel.
class BandForm {
 public:
  /// Takes over the matrix, and reads its upper triangle.
  BandForm(const Stage& stage, Mat<double> matrix);

  static Index bandwidth_for(Index size);
  Index size() const { return band_.rows(); }

  /// columns ← Qᵀ · columns
  void rotate(Out<double> columns) const;
  /// columns ← Q · columns
  void rotate_back(Out<double> columns) const;

  /// The factor of B + shift·I, unless that is not positive definite within rounding.
  std::optional<BandFactor> factorize(double shift) const;

  /// columns ← (A + shift·I)⁻¹ · columns, given the factor for that shift.
  void solve(const Stage& stage, const BandFactor& factor, Out<double> columns) const;

 private:
  /// I − V·T·Vᵀ, acting on the last vectors.cols() coordinates.
  struct Reflector {
    In<double> vectors;  ///< Vᵀ, stored in the rows of the matrix that it has cleared.
    Mat<double> mixing;  ///< Tᵀ
  };

  void keep_band_rows(Index first, Index count);
  void reflect(const Reflector& reflector, bool back, Out<double> columns) const;
  void update_rest(const Stage& stage, const Reflector& reflector, Out<double> work);

  Mat<double> matrix_;
  Mat<double> band_;  ///< As factorize_band takes it.
  std::vector<Reflector> reflectors_;
};

}  // namespace shapejit::linalg
