#pragma once

#include "linalg/band_form.hpp"

namespace shapejit::ridge {

/// Approximates a multiple of (Zᵀ·Z + αI)⁻¹ from a sample S of the rows of Z, as
/// (Sᵀ·S + γI)⁻¹ ∝ I − Sᵀ·(S·Sᵀ + γI)⁻¹·S. Features of similar shapelets are strongly correlated,
/// so a few hundred directions have eigenvalues far above the rest, and a sample finds those.
class Preconditioner {
 public:
  /// The sample must outlive it.
  Preconditioner(const Stage& stage, const In<float>& sample);

  /// Changes each row. `shift` is α times the sample's share of the weight of all rows.
  void apply(const Stage& stage, double shift, Out<float> vectors) const;

 private:
  Preconditioner(const Stage& stage, const In<float>& sample, Mat<double> gram);

  In<float> sample_;
  double trace_;
  BandForm form_;
  double unresolved_;  ///< Below this eigenvalue of S·Sᵀ, the sample says little about the rest.
};

}  // namespace shapejit::ridge
