#pragma once

#include <functional>
#include <limits>
#include <optional>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"

namespace shapejit::ridge {

struct DualSolution {
  double alpha = 0;          ///< 0 if rounding leaves every system indefinite.
  Mat<double> coefficients;  ///< A row for each target.
  /// A series' leave-one-out error is its coefficient divided by this.
  Eigen::RowVectorXd denominators;
  double error = std::numeric_limits<double>::infinity();
};

/// The dual form of exact_ridge.cpp, with one factorization for each alpha that is tried.
class DualRidge {
 public:
  /// `gram` is the upper triangle for unweighted rows, and `sides` has the weighted, centered
  /// values of a target in each row. `folded` is that of ResidentFeatures::gram if it is an
  /// estimate.
  DualRidge(Mat<double> gram, std::optional<Index> folded, const Eigen::RowVectorXd& roots,
            const Mat<double>& sides);

  static std::uint64_t bytes(std::size_t rows, std::size_t targets);

  DualSolution best(const Stage& stage);

  /// Brings the best solution for an estimate to that for the true Gram matrix, by conjugate
  /// gradients that the estimate preconditions. False if they do not converge soon.
  using GramProduct = std::function<Mat<double>(const Stage&, const In<float>&)>;
  bool refine(Stage stage, const GramProduct& times_gram, DualSolution& solution) const;

 private:
  /// From the greatest alpha down, in long steps for as long as the error clearly falls.
  DualSolution descend(Stage stage);
  template <class T>
  DualSolution solve(const Stage& stage, double alpha, Mat<T>& factor) const;
  double share_kept(const DualSolution& solution) const;

  Mat<double> gram_;
  std::optional<Index> folded_;
  Eigen::RowVectorXd roots_;
  Eigen::RowVectorXd direction_;
  Mat<double> sides_;
  double lift_;
  Mat<float> best_factor_;
};

}  // namespace shapejit::ridge
