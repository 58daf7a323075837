#pragma once

#include "linalg/multiply.hpp"
#include "ridge/wild_targets.hpp"

namespace shapejit::sketch {

using namespace linalg;

Mat<double> product(const Factor<double>& a, const Factor<double>& b);

/// The regression of a block of series, given the old ones. Its system has a row for each direction
/// of the sketch and then one for each series, and is solved once for any targets.
class BlockSystem {
 public:
  /// `roots` are those of the series' weights, after zeros for the directions. `sets` are held out
  /// together, by their places among the series.
  BlockSystem(const Stage& stage, const Mat<double>& gram, const Eigen::VectorXd& roots,
              double penalty, double old_weight, Matrix old_scores, std::vector<HoldOut> sets);

  /// Gives only the held-out scores, and sets the coefficients.
  ridge::Attempt fit(const Matrix& targets);
  /// For each target, the weight of each row of the system.
  const Mat<double>& coefficients() const { return coefficients_; }

 private:
  Eigen::VectorXd roots_;
  Matrix old_scores_;
  std::vector<HoldOut> sets_;
  Mat<double> inverse_;  ///< Its rows of the series.
  Mat<double> coefficients_;
};

/// What is held out together among some rows, by their places. Each other one is held out alone.
std::vector<HoldOut> sets_among(const HoldOuts& all, std::span<const std::size_t> rows);

}  // namespace shapejit::sketch
