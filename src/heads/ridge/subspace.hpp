#pragma once

#include <optional>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"

namespace shapejit::ridge {

/// Ridge within the span of an orthonormal basis S that grows. With A = Zᵀ·W·Z and S·A known, the
/// best weights in that span take no pass over the features, for any alpha. Vectors are rows.
///
/// A *measured* direction is followed in its row by its product with A, and then by the scores that
/// it gives the held-out series. Their features and targets are centered as those of the fit, and
/// multiplied by the roots of their weights.
class Subspace {
 public:
  struct Solution {
    double alpha = 0;
    Mat<double> coordinates;      ///< In the basis, a row for each target.
    double gain = 0;              ///< How far ridge's objective is below its value at zero.
    Mat<double> held_out_scores;  ///< A row for each held-out series.
    double held_out_error = 0;
  };

  /// `sides` is Yᵀ·W·Z. It must outlive the subspace, as must the targets of the held-out series.
  Subspace(Index capacity, const In<float>& sides, const Mat<double>& held_out);

  Index size() const { return size_; }
  bool is_full() const { return size_ + sides_.rows() > measured_.rows(); }

  /// Reduces the directions to a basis of what is new in them, in their first rows. Returns their
  /// number.
  Index keep_new(const Stage& stage, Out<float> directions) const;
  /// Takes in those, once they are measured, which may have rounded them. Further columns are
  /// ignored. False if they held nothing new after all.
  bool expand(const Stage& stage, const In<float>& measured);

  /// Keeps only the span of a solution and an earlier one, which is all that conjugate gradients
  /// remember. Solutions from before are no longer valid.
  void shrink_to(const Stage& stage, const Solution& latest, const Solution& earlier);

  /// Unset if alpha is so small that rounding leaves the system indefinite.
  std::optional<Solution> solve(double alpha) const;

  Mat<float> weights_of(const Stage& stage, const Solution& solution) const;
  /// The direction of steepest descent from the solution, for as many targets as it has rows.
  void write_residuals(const Stage& stage, const Solution& solution, Out<float> residuals) const;

 private:
  In<float> basis() const { return measured_.topLeftCorner(size_, sides_.cols()); }
  In<float> images() const { return measured_.block(0, sides_.cols(), size_, sides_.cols()); }
  /// Computes what solve() needs for the basis vectors from `first` on.
  void project(const Stage& stage, Index first);

  In<float> sides_;
  const Mat<double>& held_out_;
  Index size_ = 0;
  Mat<float> measured_;          ///< The basis.
  Mat<double> held_out_basis_;   ///< Its scores.
  Mat<double> normal_;           ///< S·A·Sᵀ, in its upper triangle.
  Mat<double> projected_sides_;  ///< Yᵀ·W·Z·Sᵀ
};

}  // namespace shapejit::ridge
