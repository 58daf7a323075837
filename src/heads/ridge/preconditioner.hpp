#pragma once

#include <vector>

#include "linalg/band_form.hpp"
#include "ridge/feature_block.hpp"

namespace shapejit::ridge {

/// S = diag(roots) · Z, for some series.
struct WeightedSample {
  PaddedRows<Level> levels;
  Eigen::RowVectorXf roots;
  LevelScale scale;

  /// The upper triangle of S·Sᵀ.
  Mat<double> gram(const Stage& stage) const;
};

/// Approximates a multiple of (Zᵀ·Z + αI)⁻¹ from a sample S of the rows of Z, weighted to stand for
/// all, as (Sᵀ·S + γI)⁻¹ ∝ I − Sᵀ·(S·Sᵀ + γI)⁻¹·S. Features of similar shapelets are strongly
/// correlated, so a few hundred directions have eigenvalues far above the rest, and a sample finds
/// those.
class Preconditioner {
 public:
  /// S is some rows of `sample`, which must outlive it. `gram` is the upper triangle for all.
  Preconditioner(const Stage& stage, const WeightedSample& sample, const Mat<double>& gram,
                 std::vector<Index> rows);

  /// Changes each row.
  void apply(const Stage& stage, double alpha, Out<float> vectors) const;

 private:
  const WeightedSample& sample_;
  std::vector<Index> rows_;
  BandForm form_;
  double unresolved_;  ///< Below this eigenvalue of S·Sᵀ, the sample says little about the rest.
};

}  // namespace shapejit::ridge
