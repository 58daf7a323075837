// With the rows of X and Y centered and multiplied by the roots of their weights, and u the unit
// vector of those roots, the leave-one-out residual of row i is e_i / d_i, where
//
//   dual (rows ≤ columns):  G = (X·Xᵀ + αI)⁻¹ apart from u,  e = G·Y,  d_i = G_ii
//   primal:                 G = (Xᵀ·X + αI)⁻¹,  e = Y − X·G·Xᵀ·Y,  d_i = 1 − u_i² − x_iᵀ·G·x_i
//
// Both need zᵀ·G·z and zᵀ·G·S, for a probe z of each row (a unit vector, or x_i) and sides S (Y, or
// Xᵀ·Y). With G = Q·L⁻ᵀ·L⁻¹·Qᵀ these are inner products of vectors that L⁻¹·Qᵀ has whitened.

#include "ridge/exact_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "base/vectorized.hpp"
#include "linalg/band_form.hpp"
#include "linalg/products.hpp"
#include "ridge/scaling.hpp"

namespace shapejit::ridge {
namespace {

constexpr Index probes_per_task = 128;
/// So that the memory, and with it the choice of the solver, does not depend on the threads.
constexpr std::size_t most_scoring_threads = 16;

SHAPEJIT_VECTORIZED void rescale_rows(Out<double> features, const double* __restrict centers,
                                      const double* __restrict factors, const double* roots) {
  for (Index i = 0; i < features.rows(); ++i) {
    double* row = &features(i, 0);
    const double root = roots[i];
    for (Index j = 0; j < features.cols(); ++j) {
      row[j] = (row[j] - centers[j]) * factors[j] * root;
    }
  }
}

class ExactRidge {
 public:
  ExactRidge(const Out<double>& features, const RidgeProblem& problem)
      : problem_(problem),
        x_(features),
        y_(mapped(problem.targets)),
        dual_(features.rows() <= features.cols()),
        total_weight_(std::reduce(problem.row_weights.begin(), problem.row_weights.end())),
        denominators_(Mat<double>::Zero(features.rows(), ridge_alphas.size())) {
    linear_.intercepts = target_means(problem);
    for (Index i = 0; i < y_.rows(); ++i) {
      roots_.push_back(std::sqrt(problem.row_weights[i]));
      for (Index k = 0; k < y_.cols(); ++k) {
        y_(i, k) = (y_(i, k) - linear_.intercepts[k]) * roots_[i];
      }
    }
  }

  RidgeFit fit(const Stage& stage) && {
    // Shares of the arithmetic, for each entry of the Gram matrix.
    const auto depth = static_cast<double>(std::max(x_.rows(), x_.cols()));
    const auto edge = static_cast<double>(std::min(x_.rows(), x_.cols()));
    const double total = depth + 2 * edge + 3 * (dual_ ? edge : depth);
    const Stage main = stage.part(0.04, 0.98);
    const double gram_done = depth / total;
    const double band_done = gram_done + 2 * edge / total;

    standardize(stage.part(0, 0.04));
    const BandForm form(main.part(gram_done, band_done), gram(main.part(0, gram_done)));
    sides_ = dual_ ? y_ : Mat<double>(x_.cols(), y_.cols());
    if (!dual_) tiled_multiply(main.part(band_done, band_done), x_.transpose(), y_, sides_);
    const Index best = choose_alpha(main.part(band_done, 1), form);
    return solve(stage.part(0.98, 1), form, best);
  }

 private:
  struct Candidate {
    std::optional<BandFactor> factor;
    Mat<double> whitened_sides;
  };

  void standardize(const Stage& stage) {
    linear_.means.resize(x_.cols());
    linear_.scales.resize(x_.cols());
    std::vector<double>& centers = standardization_.centers;
    std::vector<double>& factors = standardization_.factors;
    centers.resize(x_.cols());
    factors.resize(x_.cols());
    const std::vector<double>& weights = problem_.row_weights;
    const bool weighted = problem_.is_weighted();
    // A strip stays in the cache between its two passes.
    const Pieces strips(x_.cols(), std::clamp<Index>((1 << 19) / x_.rows(), 16, 512));
    const ParallelTask task = [&](Index strip, unsigned) {
      Out<double> part = strips.columns_of(x_, strip);
      const Index first = strips.first(strip);
      const double* means = &linear_.means[first];
      measure_columns(part, &linear_.means[first], &linear_.scales[first]);
      for (Index i = 0; weighted && i < part.rows(); ++i) {
        const double share = weights[i] / total_weight_;
        for (Index j = 0; j < part.cols(); ++j) {
          centers[first + j] += share * (part(i, j) - means[j]);
        }
      }
      for (Index j = first; j < first + part.cols(); ++j) {
        factors[j] =
            settle_scale(linear_.means[j], linear_.scales[j], x_.rows(), problem_.noise_level(j));
        centers[j] += linear_.means[j];
      }
      rescale_rows(part, &centers[first], &factors[first], roots_.data());
    };
    stage.sized_for(20 * static_cast<double>(x_.rows() * x_.cols())).for_each(strips.count(), task);
  }

  Mat<double> gram(const Stage& stage) {
    if (!dual_) return gram_matrix(stage, x_.transpose());
    Mat<double> matrix = gram_matrix(stage, x_);
    // Centering gave u the eigenvalue 0, whose 1/α would swamp d_i. It gets a large one instead.
    for (Index i = 0; i < matrix.rows(); ++i)
      lift_ += matrix(i, i) / static_cast<double>(matrix.rows());
    for (Index i = 0; i < matrix.rows(); ++i) {
      const double scaled = lift_ * roots_[i] / total_weight_;
      for (Index j = i; j < matrix.rows(); ++j) matrix(i, j) += scaled * roots_[j];
    }
    return matrix;
  }

  std::vector<Candidate> candidates(const Stage& stage, const BandForm& form) const {
    Mat<double> rotated = sides_;
    const Pieces pieces(rotated.cols(), probes_per_task);
    stage.for_each(pieces.count(),
                   [&](Index piece, unsigned) { form.rotate(pieces.columns_of(rotated, piece)); });
    std::vector<Candidate> all(ridge_alphas.size());
    const ParallelTask task = [&](Index a, unsigned) {
      all[a] = {form.factorize(ridge_alphas[a]), rotated};
      if (all[a].factor) all[a].factor->forward(rotated, all[a].whitened_sides);
    };
    stage.sized_for(2e4 * static_cast<double>(form.size())).for_each(all.size(), task);
    return all;
  }

  /// Adds the squared leave-one-out residuals of some rows to `errors`, for each alpha.
  void score_rows(const BandForm& form, const std::vector<Candidate>& all, Index first, Index count,
                  Out<double> errors) {
    // The padding keeps a row's stride off the powers of two, which would share a few cache sets.
    Mat<double> buffer(form.size(), 2 * count + 8);
    Out<double> probes = buffer.leftCols(count);
    Out<double> whitened = buffer.middleCols(count, count);
    if (dual_) {
      probes.setZero().middleRows(first, count).setIdentity();
    } else {
      probes = x_.middleRows(first, count).transpose();
    }
    form.rotate(probes);

    Mat<double> products(count, y_.cols());
    Eigen::RowVectorXd squares(count);
    for (std::size_t a = 0; a < all.size(); ++a) {
      if (!all[a].factor) continue;
      all[a].factor->forward(probes, whitened);
      multiply(whitened.transpose(), all[a].whitened_sides, products);
      squares.setZero();
      for (const auto row : whitened.rowwise()) squares += row.cwiseAbs2();
      for (Index i = 0, row = first; i < count; ++i, ++row) {
        const double share = problem_.row_weights[row] / total_weight_;
        const double d =
            dual_ ? squares[i] - share / (lift_ + ridge_alphas[a]) : 1 - share - squares[i];
        denominators_(row, a) = d;
        for (Index k = 0; k < y_.cols(); ++k) {
          const double residual = (dual_ ? products(i, k) : y_(row, k) - products(i, k)) / d;
          errors(0, a) += residual * residual;
        }
      }
    }
  }

  Index choose_alpha(const Stage& stage, const BandForm& form) {
    const std::vector<Candidate> all = candidates(stage.part(0, 0), form);
    const Index tasks = divide_up(x_.rows(), probes_per_task);
    Mat<double> errors = Mat<double>::Zero(tasks, all.size());
    stage.with_at_most(most_scoring_threads).for_each(tasks, [&](Index task, unsigned) {
      const Index first = task * probes_per_task;
      score_rows(form, all, first, std::min(probes_per_task, x_.rows() - first), errors.row(task));
    });
    // With a single series, no error is defined.
    Index best = all.size() - 1;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t a = 0; a < all.size(); ++a) {
      const double error = errors.col(a).sum();
      if (all[a].factor && error < least) {
        least = error;
        best = a;
      }
    }
    return best;
  }

  RidgeFit solve(const Stage& stage, const BandForm& form, Index best) {
    linear_.alpha = ridge_alphas[best];
    const auto factor = form.factorize(linear_.alpha);
    if (!factor) reject("ridge cannot be solved with weights this large; scale the weights down");
    form.solve(stage.part(0, 0.2), *factor, sides_);

    linear_.weights = Matrix(y_.cols(), x_.cols());
    if (dual_) {
      tiled_multiply(stage.part(0.2, 1), sides_.transpose(), x_, mapped(linear_.weights));
    } else {
      tiled_multiply(stage.part(0.2, 1), x_, sides_, y_, -1, 1);
      mapped(linear_.weights) = sides_.transpose();
    }
    for (Index k = 0; k < y_.cols(); ++k) recenter(linear_, k, standardization_);

    RidgeFit fit{std::move(linear_)};
    for (Index i = 0; i < x_.rows(); ++i) {
      if (roots_[i] > 0 && denominators_(i, best) > 0) fit.held_out_rows.push_back(i);
    }
    const Mat<double>& numerators = dual_ ? sides_ : y_;
    fit.held_out_scores = Matrix(fit.held_out_rows.size(), y_.cols());
    for (std::size_t at = 0; at < fit.held_out_rows.size(); ++at) {
      const Index i = fit.held_out_rows[at];
      for (Index k = 0; k < y_.cols(); ++k) {
        fit.held_out_scores(at, k) =
            problem_.targets(i, k) - numerators(i, k) / denominators_(i, best) / roots_[i];
      }
    }
    return fit;
  }

  const RidgeProblem& problem_;
  Out<double> x_;
  Mat<double> y_;
  bool dual_;
  double total_weight_;
  Mat<double> denominators_;  ///< d, for each row and alpha.
  Mat<double> sides_;
  double lift_ = 1;
  std::vector<double> roots_;
  Standardization standardization_;
  LinearModel linear_;
};

}  // namespace

RidgeFit fit_exact_ridge(const Stage& stage, const Out<double>& features,
                         const RidgeProblem& problem) {
  return ExactRidge(features, problem).fit(stage);
}

std::uint64_t exact_ridge_bytes(std::size_t rows, std::size_t columns, std::size_t targets) {
  const std::size_t edge = std::min(rows, columns);
  const std::size_t alphas = ridge_alphas.size();
  const std::size_t workers = std::min(most_scoring_threads, divide_up(rows, probes_per_task));
  const std::size_t for_each_edge = (alphas + 5) * (BandForm::bandwidth_for(edge) + 1 + targets) +
                                    workers * (2 * probes_per_task + 8);
  return gram_matrix_bytes(edge) +
         sizeof(double) * (rows * (columns + alphas + 3 * targets) + edge * for_each_edge +
                           columns * (2 * targets + 6));
}

}  // namespace shapejit::ridge
