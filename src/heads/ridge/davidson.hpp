#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ridge/preconditioner.hpp"
#include "ridge/subspace.hpp"
#include "shapejit/error.hpp"

namespace shapejit::ridge {

class NotConverged : public Error {
 public:
  using Error::Error;
  static NotConverged after(std::size_t passes);
};

/// A fit to all series, or a trial without some: weights · (A + αI) = sides, with A = Zᵀ·W·Z.
struct NormalEquations {
  Mat<float> sides;
  Mat<double> held_out;  ///< The targets of the series that it scores.
  std::shared_ptr<const Preconditioner> preconditioner;
};

struct DavidsonProblem {
  /// The trials, and then the fit to all series.
  std::span<const NormalEquations> fits;
  /// Measures directions as Subspace defines it, each for the fit with that index. It is a pass
  /// over the features.
  std::function<void(const Stage&, std::span<const std::size_t> fits, Out<float> rows)> measure;
  /// The last target follows from the others, as that of a class does, and needs no directions.
  bool sides_sum_to_zero = false;
  double held_out_share = 0;  ///< Of the weight of all series.
  double alpha_unit = 0;
  std::optional<double> alpha;  ///< Unset means the one with the least error on held-out series.
  Index capacity = 0;
  std::size_t most_passes = 0;
};

struct DavidsonResult {
  double alpha = 0;
  Mat<float> weights;                        ///< Fitted to all series.
  std::vector<Mat<double>> held_out_scores;  ///< For each trial.
};

/// A block Davidson method. Each pass adds the preconditioned residuals to a subspace of at most
/// `capacity` directions, in which all alphas are solved at once. So choosing alpha costs no
/// passes. Throws NotConverged.
DavidsonResult solve_by_davidson(const Stage& stage, const DavidsonProblem& problem);

}  // namespace shapejit::ridge
