// The dual form of exact_ridge.cpp, with one factorization for each alpha that is tried.
#include "ridge/rounded_ridge.hpp"

#include <limits>

#include "base/fail.hpp"
#include "linalg/factorizations.hpp"
#include "linalg/integer_gram.hpp"
#include "linalg/products.hpp"
#include "ridge/resident_features.hpp"

namespace shapejit::ridge {
namespace {

/// Up to this many series, trying every alpha costs less than their features did.
constexpr Index most_for_every_alpha = 160;

struct DualSolution {
  double alpha = 0;
  Mat<double> coefficients;
  Eigen::VectorXd denominators;
  double error = std::numeric_limits<double>::infinity();
};

class DualRidge {
 public:
  /// `gram` is the upper triangle for unweighted rows; `sides` are the weighted, centered targets.
  DualRidge(Mat<double> gram, const Eigen::VectorXd& roots, Mat<double> sides)
      : gram_(std::move(gram)),
        direction_(roots.normalized()),
        sides_(std::move(sides)),
        work_(large_matrix<double>(roots.size(), roots.size())) {
    const Index rows = roots.size();
    const auto upper = [&](Index i) { return gram_.row(i).tail(rows - i); };
    for (Index i = 0; i < rows; ++i)
      upper(i).array() *= roots[i] * roots.tail(rows - i).transpose().array();
    // Centering takes the direction of the roots out, and it gets a large eigenvalue in place of 0.
    lift_ = 1 + gram_.diagonal().mean();
    Eigen::VectorXd along = gram_.selfadjointView<Eigen::Upper>() * direction_;
    along -= (along.dot(direction_) + lift_) / 2 * direction_;
    for (Index i = 0; i < rows; ++i)
      upper(i) -=
          (along[i] * direction_.tail(rows - i) + direction_[i] * along.tail(rows - i)).transpose();
  }

  /// From the greatest alpha down, in long steps for as long as the error clearly falls.
  DualSolution best(Stage stage) {
    const bool tries_all = gram_.rows() <= most_for_every_alpha;
    DualSolution best;
    for (Index a = ridge_alphas.size() - 1; a >= 0;
         a -= tries_all ? 1 : 2, stage = stage.part(0.3, 1)) {
      DualSolution next = solve(stage.part(0, 0.3), ridge_alphas[a]);
      const bool gains = !(next.error > 0.99 * best.error);
      if (next.error < best.error || best.alpha == 0) best = std::move(next);
      if (!tries_all && !gains) break;
    }
    return best;
  }

 private:
  DualSolution solve(const Stage& stage, double alpha) {
    const Index rows = gram_.rows();
    work_.triangularView<Eigen::Upper>() = gram_;
    work_.diagonal().array() += alpha;
    if (!invert_factor(stage, work_)) return {};
    DualSolution solution{alpha, sides_, direction_.cwiseAbs2() / -(lift_ + alpha)};
    for (Index i = 0; i < rows; ++i)
      solution.denominators.head(i + 1) += work_.row(i).head(i + 1).cwiseAbs2();
    Mat<double> halfway(rows, sides_.cols());
    Mat<double> transposed(sides_.cols(), rows);
    tiled_multiply(stage.part(1, 1), work_, sides_, halfway);
    tiled_multiply(stage.part(1, 1), halfway.transpose(), work_, transposed);
    solution.coefficients = transposed.transpose();
    solution.error =
        (solution.denominators.cwiseInverse().asDiagonal() * solution.coefficients).squaredNorm();
    return solution;
  }

  Mat<double> gram_;
  Eigen::VectorXd direction_;
  Mat<double> sides_;
  Mat<double> work_;
  double lift_;
};

}  // namespace

RidgeFit fit_rounded_ridge(const RunOptions& run, std::size_t columns, const RidgeProblem& problem,
                           const Producer& produce) {
  RidgeFit fit;
  const ResidentFeatures features({run, "transform"}, columns, problem, produce, fit.linear);
  const Stage stage(run, "ridge");
  const Index rows = problem.targets.rows();
  const Index targets = problem.targets.columns();
  Mat<double> gram = large_matrix<double>(rows, rows);
  gram.setZero();
  add_integer_gram(stage.part(0, 0.6), std::bind_front(&ResidentFeatures::read, &features), 0,
                   columns, gram);

  const Eigen::VectorXd weights = mapped(problem.row_weights.data(), rows, 1);
  const Eigen::VectorXd roots = weights.cwiseSqrt();
  const std::vector<double> means = target_means(problem);
  const double unit = target_unit(problem);
  const Mat<double> centered =
      mapped(problem.targets).rowwise() - mapped(means.data(), 1, targets).row(0);
  const DualSolution dual = DualRidge(std::move(gram), roots, roots.asDiagonal() * centered / unit)
                                .best(stage.part(0.6, 0.95));
  if (dual.alpha == 0)
    reject("ridge cannot be solved with weights this large; scale the weights down");

  // The last row gives the weighted mean of the features, which the intercept makes up for.
  Mat<float> coefficients(targets + 1, rows);
  coefficients.topRows(targets) =
      (roots.asDiagonal() * dual.coefficients).transpose().cast<float>();
  coefficients.row(targets) = (weights / weights.sum()).cast<float>();
  const Mat<float> combined = features.combine(stage.part(0.95, 1), coefficients);
  LinearModel& linear = fit.linear;
  linear.alpha = dual.alpha;
  linear.weights = Matrix(targets, columns);
  mapped(linear.weights) = unit * combined.topRows(targets).cast<double>();
  for (Index k = 0; k < targets; ++k)
    linear.intercepts.push_back(
        means[k] - mapped(linear.weights).row(k).dot(combined.row(targets).cast<double>()));

  for (Index i = 0; i < rows; ++i) {
    if (roots[i] > 0 && dual.denominators[i] > 0) fit.held_out_rows.push_back(i);
  }
  fit.held_out_scores = Matrix(fit.held_out_rows.size(), targets);
  for (Index at = 0; const std::size_t i : fit.held_out_rows) {
    mapped(fit.held_out_scores).row(at++) =
        mapped(problem.targets).row(i) -
        unit / dual.denominators[i] / roots[i] * dual.coefficients.row(i);
  }
  return fit;
}

std::uint64_t rounded_ridge_bytes(std::size_t rows, std::size_t columns, std::size_t targets) {
  return ResidentFeatures::bytes(rows, columns) + integer_gram_bytes(rows) +
         sizeof(double) * (rows * (2 * rows + 8 * targets + 256) + 2 * columns * (targets + 1));
}

}  // namespace shapejit::ridge
