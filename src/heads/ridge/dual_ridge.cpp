#include "ridge/dual_ridge.hpp"

#include <utility>

#include "base/round_up.hpp"
#include "linalg/factorizations.hpp"
#include "linalg/products.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::ridge {
namespace {

/// Up to this many series, trying every alpha costs less than their features did.
constexpr Index most_for_every_alpha = 160;
/// Refining stops when the squared residual is this share of the leave-one-out error.
constexpr double refining_tolerance = 1e-3;
constexpr Index most_refining_passes = 30;

/// rows · Wᵀ·W
template <class T>
Mat<double> times_inverse(const Stage& stage, const Mat<double>& rows, const Mat<T>& factor) {
  Mat<T> result = rows.cast<T>();
  Mat<T> halfway(rows.rows(), rows.cols());
  tiled_multiply(stage, result, factor.transpose(), halfway);
  tiled_multiply(stage, halfway, factor, result);
  return result.template cast<double>();
}

double held_out_error(const DualSolution& solution) {
  return (solution.coefficients * solution.denominators.cwiseInverse().asDiagonal()).squaredNorm();
}

}  // namespace

DualRidge::DualRidge(Mat<double> gram, std::optional<Index> folded, const Eigen::RowVectorXd& roots,
                     const Mat<double>& sides)
    : gram_(std::move(gram)),
      folded_(folded),
      roots_(roots),
      direction_(roots.normalized()),
      sides_(sides) {
  const Index rows = roots.size();
  const auto upper = [&](Index i) { return gram_.row(i).tail(rows - i); };
  Eigen::RowVectorXd along = Eigen::RowVectorXd::Zero(rows);
  for (Index i = 0; i < rows; ++i) {
    upper(i).array() *= roots[i] * roots.tail(rows - i).array();
    along[i] += upper(i).dot(direction_.tail(rows - i));
    along.tail(rows - i - 1) += direction_[i] * upper(i).tail(rows - i - 1);
  }
  // Centering takes the direction of the roots out, and it gets a large eigenvalue in place of 0.
  lift_ = 1 + gram_.diagonal().mean();
  along -= (along.dot(direction_) + lift_) / 2 * direction_;
  for (Index i = 0; i < rows; ++i)
    upper(i) -= along[i] * direction_.tail(rows - i) + direction_[i] * along.tail(rows - i);
}

std::uint64_t DualRidge::bytes(std::size_t rows, std::size_t targets) {
  return sizeof(double) * rows * (5 * rows / 2 + 12 * targets + 256);
}

DualSolution DualRidge::best(const Stage& stage) {
  if (gram_.rows() > most_for_every_alpha || folded_) return descend(stage);
  std::vector<DualSolution> all(ridge_alphas.size());
  const RunOptions alone{.threads = 1};
  stage.sized_for(20 * static_cast<double>(gram_.size() * gram_.rows()))
      .for_each(all.size(), [&](std::size_t i, unsigned) {
        Mat<double> factor;
        all[i] = solve({alone, ""}, ridge_alphas[all.size() - 1 - i], factor);
      });
  return *std::ranges::min_element(all, {}, &DualSolution::error);
}

DualSolution DualRidge::descend(Stage stage) {
  // Rounding to float32 cannot move an eigenvalue by more than this.
  const double least_for_float = 0x1p-24 * gram_.trace();
  Mat<float> narrow;
  Mat<double> wide;
  DualSolution best;
  for (Index a = ridge_alphas.size() - 1; a >= 0; a -= 2, stage = stage.part(0.3, 1)) {
    const double alpha = ridge_alphas[a];
    DualSolution next;
    if (alpha >= least_for_float) next = solve(stage.part(0, 0.15), alpha, narrow);
    const bool is_wide = next.alpha == 0;
    if (is_wide) {
      narrow = {};
      next = solve(stage.part(0.15, 0.3), alpha, wide);
    }
    const bool gains = !(next.error > 0.99 * best.error);
    if (next.error < best.error || best.alpha == 0) {
      best = std::move(next);
      if (folded_ && is_wide) best_factor_ = wide.cast<float>();
      if (folded_ && !is_wide) best_factor_.swap(narrow);
    }
    if (!gains) break;
  }
  return best;
}

template <class T>
DualSolution DualRidge::solve(const Stage& stage, double alpha, Mat<T>& factor) const {
  const Index rows = gram_.rows();
  if (factor.size() == 0) factor = large_matrix<T>(rows, rows);
  const Pieces bands(rows, 64);
  stage.part(0, 0)
      .sized_for(20 * static_cast<double>(gram_.size()))
      .for_each(bands.count(), [&](Index band, unsigned) {
        for (Index i = bands.first(band); std::cmp_less(i, bands.first(band + 1)); ++i) {
          factor.row(i).tail(rows - i) = gram_.row(i).tail(rows - i).cast<T>();
          factor(i, i) = static_cast<T>(gram_(i, i) + alpha);
        }
      });
  if (!invert_factor(stage, factor)) return {};
  DualSolution solution{alpha, times_inverse(stage.part(1, 1), sides_, factor),
                        direction_.cwiseAbs2() / -(lift_ + alpha)};
  for (Index i = 0; i < rows; ++i)
    solution.denominators.head(i + 1) +=
        factor.row(i).head(i + 1).template cast<double>().cwiseAbs2();
  solution.error = share_kept(solution) * held_out_error(solution);
  return solution;
}

// On average, folding acts on the inverse as if the Gram matrix were multiplied by this: one less
// the share of the folded columns that the fit's degrees of freedom use up. It adds to the error of
// new series in the same proportion.
double DualRidge::share_kept(const DualSolution& solution) const {
  if (!folded_) return 1;
  const double freedom =
      static_cast<double>(gram_.rows() - 1) - solution.alpha * solution.denominators.sum();
  return 1 - freedom / static_cast<double>(*folded_);
}

bool DualRidge::refine(Stage stage, const GramProduct& times_gram, DualSolution& solution) const {
  const auto centered = [&](Mat<double> rows) {
    for (auto row : rows.rowwise()) row -= row.dot(direction_) * direction_;
    return rows;
  };
  const auto dots = [](const Mat<double>& a, const Mat<double>& b) -> Eigen::ArrayXd {
    return a.cwiseProduct(b).rowwise().sum();
  };
  // A target that is solved already has 0 / 0.
  const auto ratios = [](const Eigen::ArrayXd& a, const Eigen::ArrayXd& b) -> Eigen::VectorXd {
    return (b > 0).select(a / b, 0);
  };
  const double kept = share_kept(solution);
  auto denominators = solution.denominators.array();
  denominators *= kept + (1 - kept) * solution.alpha * denominators;

  Mat<double> residuals = sides_;
  Mat<double> directions = centered(solution.coefficients);
  Eigen::ArrayXd progress = dots(residuals, directions);
  solution.coefficients.setZero();
  for (Index pass = 0; pass < most_refining_passes; ++pass, stage = stage.part(0.15, 1)) {
    const Mat<float> weighted = (directions * roots_.asDiagonal()).cast<float>();
    const Mat<double> images =
        centered(times_gram(stage.part(0, 0.15), weighted) * roots_.asDiagonal()) +
        solution.alpha * directions;
    const Eigen::VectorXd steps = ratios(progress, dots(directions, images));
    solution.coefficients += steps.asDiagonal() * directions;
    residuals -= steps.asDiagonal() * images;
    if (residuals.squaredNorm() <= refining_tolerance * held_out_error(solution)) {
      return true;
    }
    const Mat<double> descent =
        centered(times_inverse(stage.part(0.15, 0.15), residuals, best_factor_));
    const Eigen::ArrayXd earlier = std::exchange(progress, dots(residuals, descent));
    directions = descent + ratios(progress, earlier).asDiagonal() * directions;
  }
  return false;
}

}  // namespace shapejit::ridge
