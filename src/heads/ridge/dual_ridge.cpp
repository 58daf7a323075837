#include "ridge/dual_ridge.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "base/round_up.hpp"
#include "linalg/factorizations.hpp"
#include "linalg/products.hpp"
#include "ridge/alpha_search.hpp"
#include "ridge/row_steps.hpp"

namespace shapejit::ridge {
namespace {

/// Up to this many series, trying many alphas costs less than their features did.
constexpr Index most_for_many_alphas = 160;
/// Refining stops when the squared residual is this share of the held-out error.
constexpr double refining_tolerance = 1e-3;
constexpr Index most_refining_passes = 30;
/// So that the memory does not depend on the threads.
constexpr unsigned most_set_threads = 16;
constexpr Index rows_per_set_product = 256;

/// rows · Wᵀ·W
template <class T>
Mat<double> times_inverse(const Stage& stage, const Mat<double>& rows, const Mat<T>& factor) {
  Mat<T> result = rows.cast<T>();
  Mat<T> halfway(rows.rows(), rows.cols());
  tiled_multiply(stage, result, factor.transpose(), halfway);
  tiled_multiply(stage, halfway, factor, result);
  return result.template cast<double>();
}

}  // namespace

DualRidge::DualRidge(Mat<double> gram, std::optional<Index> folded, const TrainingRows& training)
    : rows_(training),
      gram_(std::move(gram)),
      folded_(folded),
      roots_(mapped(training.weights.data(), 1, gram_.rows()).cwiseSqrt()),
      direction_(roots_.normalized()) {
  const Index rows = roots_.size();
  const auto upper = [&](Index i) { return gram_.row(i).tail(rows - i); };
  Eigen::RowVectorXd along = Eigen::RowVectorXd::Zero(rows);
  for (Index i = 0; i < rows; ++i) {
    upper(i).array() *= roots_[i] * roots_.tail(rows - i).array();
    along[i] += upper(i).dot(direction_.tail(rows - i));
    along.tail(rows - i - 1) += direction_[i] * upper(i).tail(rows - i - 1);
  }
  // Centering takes the direction of the roots out, and it gets a large eigenvalue in place of 0.
  lift_ = 1 + gram_.diagonal().mean();
  along -= (along.dot(direction_) + lift_) / 2 * direction_;
  for (Index i = 0; i < rows; ++i)
    upper(i) -= along[i] * direction_.tail(rows - i) + direction_[i] * along.tail(rows - i);
}

std::uint64_t DualRidge::bytes(const RidgeProblem& problem) {
  const std::size_t rows = problem.targets.rows();
  const std::size_t targets = problem.targets.columns();
  return sizeof(double) * rows * (5 * rows / 2 + 15 * targets + 256) +
         hold_out_bytes(problem.hold_outs, most_set_threads,
                        2 * rows_per_set_product + 2 * targets);
}

DualSolution DualRidge::best(Stage stage, double alpha_unit, Mat<double> sides) {
  sides_ = std::move(sides);
  DualSolution best;
  // As in the search, the greater alpha wins a tie.
  const auto keep_if_better = [&](DualSolution& next) {
    if (!(std::pair(next.error, -next.alpha) < std::pair(best.error, -best.alpha))) return false;
    std::swap(best, next);
    return true;
  };
  if (gram_.rows() <= most_for_many_alphas && !folded_) {
    search_alpha(alpha_unit, many_rungs, [&](std::span<const double> alphas) {
      std::vector<DualSolution> all(alphas.size());
      std::vector<double> errors(alphas.size());
      const RunOptions alone{.threads = 1};
      const ParallelTask task = [&](std::size_t i, unsigned) {
        Mat<double> factor;
        all[i] = solve({alone, ""}, alphas[i], factor);
        errors[i] = all[i].error;
      };
      stage.sized_for(20 * static_cast<double>(gram_.size() * gram_.rows()))
          .for_each(all.size(), task);
      stage = stage.part(1, 1);
      std::ranges::for_each(all, keep_if_better);
      return errors;
    });
    return best;
  }

  // Rounding to float32 cannot move an eigenvalue by more than 2⁻²⁴ of the trace. The inverse of a
  // set's block needs some digits more.
  const double least_for_float = (rows_.sets.empty() ? 0x1p-24 : 0x1p-19) * gram_.trace();
  Mat<float> narrow;
  Mat<double> wide;
  search_alpha(alpha_unit, few_rungs, [&](std::span<const double> alphas) {
    std::vector<double> errors;
    for (const double alpha : alphas) {
      DualSolution next;
      if (alpha >= least_for_float) next = solve(stage.part(0, 0.15), alpha, narrow);
      const bool is_wide = !std::isfinite(next.error);
      if (is_wide) {
        narrow = {};
        next = solve(stage.part(0.15, 0.3), alpha, wide);
      }
      stage = stage.part(0.3, 1);
      errors.push_back(next.error);
      if (!keep_if_better(next) || !folded_) continue;
      if (is_wide) best_factor_ = wide.cast<float>();
      if (!is_wide) best_factor_.swap(narrow);
    }
    return errors;
  });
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
                        Mat<double>::Constant(sides_.rows(), rows, NAN),
                        direction_.cwiseAbs2() / -(lift_ + alpha)};
  for (Index i = 0; i < rows; ++i)
    solution.denominators.head(i + 1) +=
        factor.row(i).head(i + 1).template cast<double>().cwiseAbs2();
  if (!score_sets(stage.part(1, 1), factor, solution)) return {};
  solution.error = std::sqrt(share_kept(solution)) * score_alone(solution);
  return solution;
}

template <class T>
bool DualRidge::score_sets(const Stage& stage, const Mat<T>& factor, DualSolution& solution) const {
  std::atomic<bool> solved = true;
  const ParallelTask task = [&](std::size_t index, unsigned) {
    const auto& [rows, scored] = rows_.sets[index];
    const Eigen::RowVectorXd along = direction_(rows);
    Mat<double> block = along.transpose().lazyProduct(along) / -(lift_ + solution.alpha);
    for (Index first = std::ranges::min(rows); first < factor.rows();
         first += rows_per_set_product) {
      const Index count = std::min(rows_per_set_product, factor.rows() - first);
      const Mat<double> part = factor(Eigen::seqN(first, count), rows).template cast<double>();
      multiply_upper(part.transpose(), part, block, 1, 1);
    }
    Mat<double> residuals = solution.coefficients(Eigen::indexing::all, rows);
    if (!solve_positive_definite(block, residuals)) solved = false;
    for (std::size_t at = 0; at < scored; ++at)
      solution.residuals.col(rows[at]) = residuals.col(at);
  };
  if (!rows_.sets.empty())
    stage.sized_for(100 * static_cast<double>(factor.size()))
        .with_at_most(most_set_threads)
        .for_each(rows_.sets.size(), task);
  return solved;
}

double DualRidge::score_alone(DualSolution& solution) const {
  for (const std::size_t i : rows_.alone) {
    const double denominator = solution.denominators[i] > 0 ? solution.denominators[i] : NAN;
    solution.residuals.col(i) = solution.coefficients.col(i) / denominator;
  }
  const auto residuals = solution.residuals.array();
  return residuals.isNaN().select(0, residuals.square()).sum();
}

// On average, folding acts on the inverse as if the Gram matrix were multiplied by this: one less
// the share of the folded columns that the fit's degrees of freedom use up. It adds to the error of
// new series too, by about the root of that.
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
    if (residuals.squaredNorm() <= refining_tolerance * score_alone(solution)) {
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
