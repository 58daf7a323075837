#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/dense.hpp"
#include "model/stage.hpp"

namespace shapejit::model {

/// The Cholesky factor L of a band matrix.
class BandFactor {
 public:
  explicit BandFactor(Matrix band) : band_(std::move(band)) {}

  /// result = L⁻¹ · columns. The two may be the same.
  void forward(Dense<const double> columns, Dense<double> result) const;
  /// columns ← L⁻ᵀ · columns
  void backward(Dense<double> columns) const;
  /// The geometric mean of the eigenvalues of L·Lᵀ.
  double typical_eigenvalue() const;

 private:
  Matrix band_;
};

/// A symmetric matrix as A = Q·B·Qᵀ, with Q orthogonal and B banded. Then A + αI = Q·L·Lᵀ·Qᵀ costs
/// next to nothing for each further α. An eigendecomposition would do the same, but this takes less
/// arithmetic, and all of it in matrix products, which threads can share and a caller can cancel.
class BandForm {
 public:
  /// Takes over the matrix, and reads its upper triangle.
  BandForm(const Stage& stage, DenseBuffer<double> matrix);

  static std::size_t bandwidth_for(std::size_t size);
  std::size_t size() const { return band_.rows(); }

  /// columns ← Qᵀ · columns
  void rotate(Dense<double> columns) const;
  /// columns ← Q · columns
  void rotate_back(Dense<double> columns) const;

  /// The factor of B + shift·I, unless that is not positive definite within rounding.
  std::optional<BandFactor> factorize(double shift) const;

  /// columns ← (A + shift·I)⁻¹ · columns, given the factor for that shift.
  void solve(const Stage& stage, const BandFactor& factor, Dense<double> columns) const;

 private:
  /// I − V·T·Vᵀ, acting on the last vectors.columns coordinates.
  struct Reflector {
    Dense<const double> vectors;  ///< Vᵀ, stored in the rows of the matrix that it has cleared.
    Matrix mixing;                ///< Tᵀ
  };

  void keep_band_rows(std::size_t first, std::size_t count);
  void reflect(const Reflector& reflector, bool back, Dense<double> columns) const;
  void update_rest(const Stage& stage, const Reflector& reflector, Dense<double> work);

  DenseBuffer<double> matrix_;
  Matrix band_;  ///< As factorize_band takes it.
  std::vector<Reflector> reflectors_;
};

}  // namespace shapejit::model
