#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"
#include "ridge/training_rows.hpp"

namespace shapejit::ridge {

struct DualSolution {
  double alpha = 0;
  Mat<double> coefficients;  ///< A row for each target.
  /// Likewise, the weighted errors of the held-out scores. They are NaN for a series without any.
  Mat<double> residuals;
  /// That of a series which is held out alone is its coefficient divided by this.
  Eigen::RowVectorXd denominators;
  double error = std::numeric_limits<double>::infinity();
};

/// The dual form of exact_ridge.cpp, with one factorization for each alpha that is tried.
class DualRidge {
 public:
  /// `gram` is the upper triangle for unweighted rows. `folded` is that of ResidentFeatures::gram
  /// if it is an estimate. `training` must outlive it.
  DualRidge(Mat<double> gram, std::optional<Index> folded, const TrainingRows& training);

  static std::uint64_t bytes(const RidgeProblem& problem);

  /// `sides` has the weighted, centered values of a target in each row.
  DualSolution best(Stage stage, double alpha_unit, Mat<double> sides);

  /// Brings the best solution for an estimate to that for the true Gram matrix, by conjugate
  /// gradients that the estimate preconditions. False if they do not converge soon. The held-out
  /// scores of sets stay those of the estimate.
  using GramProduct = std::function<Mat<double>(const Stage&, const In<float>&)>;
  bool refine(Stage stage, const GramProduct& times_gram, DualSolution& solution) const;

 private:
  template <class T>
  DualSolution solve(const Stage& stage, double alpha, Mat<T>& factor) const;
  /// False if rounding leaves the system of a set indefinite.
  template <class T>
  bool score_sets(const Stage& stage, const Mat<T>& factor, DualSolution& solution) const;
  /// Scores the series that are held out alone, and returns the squared error of all.
  double score_alone(DualSolution& solution) const;
  double share_kept(const DualSolution& solution) const;

  const TrainingRows& rows_;
  Mat<double> gram_;
  std::optional<Index> folded_;
  Eigen::RowVectorXd roots_;
  Eigen::RowVectorXd direction_;
  Mat<double> sides_;
  double lift_;
  Mat<float> best_factor_;
};

}  // namespace shapejit::ridge
