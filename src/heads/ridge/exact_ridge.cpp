// With the rows of X and Y centered and multiplied by the roots of their weights, and u the unit
// vector of those roots, the residuals of some rows g in a fit without them are D_gg⁻¹·e_g, where
//
//   dual (rows ≤ columns):  G = (X·Xᵀ + αI)⁻¹ apart from u,  e = G·Y,  D = G
//   primal:                 G = (Xᵀ·X + αI)⁻¹,  e = Y − X·G·Xᵀ·Y,  D = I − u·uᵀ − X·G·Xᵀ
//
// Both need zᵀ·G·z and zᵀ·G·S, for a probe z of each row (a unit vector, or x_i) and sides S (Y, or
// Xᵀ·Y). With G = Q·L⁻ᵀ·L⁻¹·Qᵀ these are inner products of vectors that L⁻¹·Qᵀ has whitened.
// In the primal form, a set with many rows for the number of columns is cheaper to fit without.

#include "ridge/exact_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "base/bounded.hpp"
#include "base/round_up.hpp"
#include "base/vectorized.hpp"
#include "linalg/band_form.hpp"
#include "linalg/factorizations.hpp"
#include "linalg/products.hpp"
#include "ridge/alpha_search.hpp"
#include "ridge/scaling.hpp"
#include "ridge/wild_targets.hpp"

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

SHAPEJIT_VECTORIZED void bound_columns(Out<double> features, const double* __restrict means,
                                       const double* __restrict factors, Bound<double> bound) {
  for (Index i = 0; i < features.rows(); ++i) {
    double* row = &features(i, 0);
    for (Index j = 0; j < features.cols(); ++j) row[j] = bound((row[j] - means[j]) * factors[j]);
  }
}

/// Larger sets are fitted without.
std::size_t largest_block(std::size_t rows, std::size_t columns) {
  return rows <= columns ? rows : std::max<std::size_t>(columns / 3, 16);
}

class ExactRidge {
 public:
  ExactRidge(const Out<double>& features, const RidgeProblem& problem, const TrainingRows& rows)
      : problem_(problem),
        rows_(rows),
        x_(features),
        dual_(features.rows() <= features.cols()),
        roots_(mapped(rows.weights.data(), 1, features.rows()).cwiseSqrt()) {
    const Pieces runs(rows.alone.size(), probes_per_task);
    for (std::size_t i = 0; i < runs.count(); ++i)
      batches_.push_back({runs.part_of(std::span(rows.alone), i)});
    for (Index size = probes_per_task; const HoldOut& set : rows.sets) {
      if (set.rows.size() > largest_block(x_.rows(), x_.cols())) {
        large_sets_.push_back(&set);
        continue;
      }
      size += std::ssize(set.rows);
      if (size > probes_per_task) {
        batches_.emplace_back();
        size = std::ssize(set.rows);
      }
      batches_.back().sets.push_back(&set);
    }
  }

  Attempt fit(Stage stage, const Matrix& targets) {
    if (!form_) {
      // Shares of the arithmetic, for each entry of the Gram matrix.
      const auto depth = static_cast<double>(std::max(x_.rows(), x_.cols()));
      const auto edge = static_cast<double>(std::min(x_.rows(), x_.cols()));
      const double total = depth + 2 * edge + 3 * (dual_ ? edge : depth);
      standardize(stage.part(0, 0.04));
      const Stage main = stage.part(0.04, 1);
      Mat<double> matrix = gram(main.part(0, depth / total));
      if (!large_sets_.empty()) normal_ = matrix;
      form_.emplace(main.part(depth / total, (depth + 2 * edge) / total), std::move(matrix));
      stage = main.part((depth + 2 * edge) / total, 1);
    }
    Attempt result{{scaling_}, targets};
    LinearModel& linear = result.fit.linear;
    linear.intercepts = target_means(targets, rows_.weights);
    y_ = roots_.asDiagonal() * (mapped(targets).rowwise() -
                                mapped(linear.intercepts.data(), 1, targets.columns()).row(0));
    sides_ = dual_ ? y_ : Mat<double>(x_.cols(), y_.cols());
    if (!dual_) tiled_multiply(stage.part(0, 0), x_.transpose(), y_, sides_);

    Stage search = stage.part(0, 0.9);
    linear.alpha = search_alpha(rows_.alpha_unit(x_.cols()), many_rungs, [&](auto alphas) {
      return try_alphas(std::exchange(search, search.part(0.9, 1)).part(0, 0.9), alphas, nullptr);
    });
    Mat<double> residuals = Mat<double>::Constant(y_.rows(), y_.cols(), NAN);
    if (!rows_.sets.empty()) try_alphas(stage.part(0.9, 0.95), {&linear.alpha, 1}, &residuals);
    solve(stage.part(0.95, 1), linear, residuals);
    unstandardize(result.fit, standardization_);
    mapped(result.scores) -= roots_.cwiseInverse().asDiagonal() * residuals;
    keep_held_out(result.scores, result.fit);
    return result;
  }

 private:
  struct Candidate {
    double alpha;
    std::optional<BandFactor> factor;
    Mat<double> whitened_sides;
    double* denominators;
  };

  /// Rows that are rotated together: some that are held out alone, or those of some sets.
  struct Batch {
    std::span<const std::size_t> alone;
    std::vector<const HoldOut*> sets;
  };

  void standardize(const Stage& stage) {
    std::vector<double>& centers = standardization_.centers;
    std::vector<double>& factors = standardization_.factors;
    standardization_.bound = problem_.bound;
    for (auto* values : {&scaling_.means, &scaling_.scales, &centers, &factors})
      values->resize(x_.cols());
    // A strip stays in the cache between its passes.
    const Pieces strips(x_.cols(), std::clamp<Index>((1 << 19) / x_.rows(), 16, 512));
    const ParallelTask task = [&](Index strip, unsigned) {
      Out<double> part = strips.columns_of(x_, strip);
      const Index first = strips.first(strip);
      measure_columns<double>(part, &scaling_.means[first], &scaling_.scales[first]);
      for (Index j = first; j < first + part.cols(); ++j) {
        factors[j] =
            settle_scale(scaling_.means[j], scaling_.scales[j], x_.rows(), problem_.noise_level(j));
      }
      bound_columns(part, &scaling_.means[first], &factors[first], Bound<double>(problem_.bound));
      measure_columns<double>(part, &centers[first], &factors[first]);
      for (double& factor : strips.part_of(std::span(factors), strip))
        factor = bounded_factor(factor);
      if (rows_.is_weighted) {
        multiply(mapped(rows_.weights.data(), 1, x_.rows()), part,
                 mapped(&centers[first], 1, part.cols()), 1 / rows_.total_weight);
      }
      rescale_rows(part, &centers[first], &factors[first], roots_.data());
    };
    stage.sized_for(40 * static_cast<double>(x_.rows() * x_.cols())).for_each(strips.count(), task);
  }

  Mat<double> gram(const Stage& stage) {
    if (!dual_) return gram_matrix(stage, x_.transpose());
    Mat<double> matrix = gram_matrix(stage, x_);
    // Centering gave u the eigenvalue 0, whose 1/α would swamp D. It gets a large one instead.
    lift_ += matrix.diagonal().mean();
    for (Index i = 0; i < matrix.rows(); ++i) {
      const double scaled = lift_ * roots_[i] / rows_.total_weight;
      for (Index j = i; j < matrix.rows(); ++j) matrix(i, j) += scaled * roots_[j];
    }
    return matrix;
  }

  std::vector<Candidate> candidates(const Stage& stage, std::span<const double> alphas) {
    Mat<double> rotated = sides_;
    const Pieces pieces(rotated.cols(), probes_per_task);
    stage.for_each(pieces.count(), [&](Index piece, unsigned) {
      form_->rotate(pieces.columns_of(rotated, piece));
    });
    std::vector<Candidate> all;
    for (const double alpha : alphas) {
      denominators_[alpha].resize(x_.rows());
      all.push_back({alpha, {}, rotated, denominators_[alpha].data()});
    }
    const ParallelTask task = [&](Index a, unsigned) {
      all[a].factor = form_->factorize(all[a].alpha);
      if (all[a].factor) all[a].factor->forward(rotated, all[a].whitened_sides);
    };
    stage.sized_for(2e4 * static_cast<double>(form_->size())).for_each(all.size(), task);
    return all;
  }

  /// The squared held-out error of each alpha. With `residuals` it takes only the sets, and writes
  /// theirs.
  std::vector<double> try_alphas(const Stage& stage, std::span<const double> alphas,
                                 Mat<double>* residuals) {
    const std::vector<Candidate> all = candidates(stage.part(0, 0), alphas);
    Mat<double> errors = Mat<double>::Zero(batches_.size() + large_sets_.size(), all.size());
    const double batch_share = large_sets_.empty() ? 1 : 0.2;
    const ParallelTask task = [&](Index index, unsigned) {
      if (residuals == nullptr || batches_[index].alone.empty())
        score_batch(batches_[index], all, errors.row(index), residuals);
    };
    stage.part(0, batch_share).with_at_most(most_scoring_threads).for_each(batches_.size(), task);
    for (std::size_t i = 0; i < large_sets_.size(); ++i) {
      fit_without(stage.part(batch_share, 1).step(i, large_sets_.size()), *large_sets_[i], alphas,
                  errors.row(batches_.size() + i), residuals);
    }
    std::vector<double> sums(all.size(), INFINITY);
    for (std::size_t a = 0; a < all.size(); ++a) {
      if (all[a].factor) sums[a] = errors.col(a).sum();
    }
    return sums;
  }

  void score_batch(const Batch& batch, const std::vector<Candidate>& all, Out<double> errors,
                   Mat<double>* residuals) const {
    std::vector<std::size_t> rows(batch.alone.begin(), batch.alone.end());
    for (const HoldOut* set : batch.sets)
      rows.insert(rows.end(), set->rows.begin(), set->rows.end());
    const Index count = std::ssize(rows);
    // The padding keeps a row's stride off the powers of two, which would share a few cache sets.
    Mat<double> buffer = Mat<double>::Zero(form_->size(), 2 * count + 8);
    Out<double> probes = buffer.leftCols(count);
    Out<double> whitened = buffer.middleCols(count, count);
    for (Index i = 0; i < count; ++i) {
      if (dual_) probes(rows[i], i) = 1;
      if (!dual_) probes.col(i) = x_.row(rows[i]).transpose();
    }
    form_->rotate(probes);

    const Eigen::RowVectorXd along = roots_(rows) / std::sqrt(rows_.total_weight);
    const double sign = dual_ ? 1 : -1;
    const double identity = dual_ ? 0 : 1;
    Mat<double> numerators(y_.cols(), count);
    for (std::size_t a = 0; a < all.size(); ++a) {
      if (!all[a].factor) continue;
      all[a].factor->forward(probes, whitened);
      if (!dual_) numerators = y_(rows, Eigen::indexing::all).transpose();
      multiply(all[a].whitened_sides.transpose(), whitened, numerators, sign, identity);
      const double centering = dual_ ? 1 / (lift_ + all[a].alpha) : 1;
      if (batch.sets.empty()) {
        Eigen::RowVectorXd squares = Eigen::RowVectorXd::Zero(count);
        for (const auto row : whitened.rowwise()) squares += row.cwiseAbs2();
        for (Index i = 0; i < count; ++i) {
          const double d = identity - centering * along[i] * along[i] + sign * squares[i];
          all[a].denominators[rows[i]] = d;
          errors(0, a) += (numerators.col(i) / d).squaredNorm();
        }
      }
      for (Index first = 0; const HoldOut* set : batch.sets) {
        const Index size = std::ssize(set->rows);
        Mat<double> block =
            -centering *
            along.segment(first, size).transpose().lazyProduct(along.segment(first, size));
        block.diagonal().array() += identity;
        multiply_upper(whitened.middleCols(first, size).transpose(),
                       whitened.middleCols(first, size), block, sign, 1);
        Out<double> own = numerators.middleCols(first, size);
        if (!solve_positive_definite(block, own)) errors(0, a) = INFINITY;
        errors(0, a) += own.leftCols(set->scored).squaredNorm();
        for (std::size_t at = 0; residuals != nullptr && at < set->scored; ++at)
          residuals->row(set->rows[at]) = own.col(at).transpose();
        first += size;
      }
    }
  }

  /// In the primal form: takes the set out of the normal equations, and solves them for each alpha.
  void fit_without(const Stage& stage, const HoldOut& set, std::span<const double> alphas,
                   Out<double> errors, Mat<double>* residuals) const {
    const Index edge = x_.cols();
    const Index targets = y_.cols();
    Mat<double> normal = normal_;
    Mat<double> sides = sides_;
    // The weighted means of the other series, once they are divided by their weight.
    Mat<double> mean_x = Mat<double>::Zero(1, edge);
    Mat<double> mean_y = Mat<double>::Zero(1, targets);
    double rest = rows_.total_weight;
    const auto for_each_run = [&](const Stage& part, std::size_t count, const auto& use) {
      const Pieces runs(count, 4 * probes_per_task);
      for (std::size_t i = 0; i < runs.count(); ++i) {
        const auto rows = runs.part_of(std::span(set.rows), i);
        use(rows, Mat<double>(x_(rows, Eigen::indexing::all)),
            Mat<double>(y_(rows, Eigen::indexing::all)), Mat<double>(roots_(rows)));
        part.step(i, runs.count()).report(1);
      }
    };
    for_each_run(stage.part(0, 0.3), set.rows.size(),
                 [&](auto, const Mat<double>& x, const Mat<double>& y, const Mat<double>& roots) {
                   multiply_upper(x.transpose(), x, normal, -1, 1);
                   multiply(x.transpose(), y, sides, -1, 1);
                   multiply(roots, x, mean_x, -1, 1);
                   multiply(roots, y, mean_y, -1, 1);
                   rest -= roots.squaredNorm();
                 });
    mean_x /= rest;
    mean_y /= rest;
    multiply_upper(mean_x.transpose(), mean_x, normal, -rest, 1);
    multiply(mean_x.transpose(), mean_y, sides, -rest, 1);

    const BandForm form(stage.part(0.3, 0.8), std::move(normal));
    Mat<double> weights = sides.replicate(1, std::ssize(alphas));
    for (std::size_t a = 0; a < alphas.size(); ++a) {
      const auto factor = form.factorize(alphas[a]);
      if (factor)
        form.solve(stage.part(0.8, 0.8), *factor, weights.middleCols(a * targets, targets));
      if (!factor) errors(0, a) = INFINITY;
    }
    for_each_run(stage.part(0.8, 1), set.scored,
                 [&](auto rows, Mat<double> x, Mat<double> y, const Mat<double>& roots) {
                   multiply(roots.transpose(), mean_x, x, -1, 1);
                   multiply(roots.transpose(), mean_y, y, -1, 1);
                   Mat<double> own = y.replicate(1, std::ssize(alphas));
                   multiply(x, weights, own, -1, 1);
                   for (std::size_t a = 0; a < alphas.size(); ++a)
                     errors(0, a) += own.middleCols(a * targets, targets).squaredNorm();
                   if (residuals != nullptr) (*residuals)(rows, Eigen::indexing::all) = own;
                 });
  }

  /// Sets the weights, and the residuals of the rows that are held out alone.
  void solve(const Stage& stage, LinearModel& linear, Mat<double>& residuals) {
    form_->solve(stage.part(0, 0.2), form_->factorize(linear.alpha).value(), sides_);
    linear.weights = Matrix(y_.cols(), x_.cols());
    if (dual_) {
      tiled_multiply(stage.part(0.2, 1), sides_.transpose(), x_, mapped(linear.weights));
    } else {
      tiled_multiply(stage.part(0.2, 1), x_, sides_, y_, -1, 1);
      mapped(linear.weights) = sides_.transpose();
    }
    const std::vector<double>& denominators = denominators_.at(linear.alpha);
    for (const std::size_t i : rows_.alone) {
      if (denominators[i] > 0) residuals.row(i) = (dual_ ? sides_ : y_).row(i) / denominators[i];
    }
    denominators_.clear();
  }

  const RidgeProblem& problem_;
  const TrainingRows& rows_;
  Out<double> x_;
  bool dual_;
  Eigen::RowVectorXd roots_;
  std::vector<Batch> batches_;
  std::vector<const HoldOut*> large_sets_;
  LinearModel scaling_;  ///< Only its means and scales.
  Standardization standardization_;
  double lift_ = 1;
  std::optional<BandForm> form_;
  Mat<double> normal_;  ///< Xᵀ·X, if there are large sets.
  Mat<double> y_;
  Mat<double> sides_;
  std::map<double, std::vector<double>> denominators_;  ///< The diagonal of D, for each alpha.
};

}  // namespace

RidgeFit fit_exact_ridge(const Stage& stage, const Out<double>& features,
                         const RidgeProblem& problem) {
  const TrainingRows rows(problem);
  ExactRidge solver(features, problem, rows);
  return fit_despite_wild_targets(stage, problem, rows, std::bind_front(&ExactRidge::fit, &solver));
}

std::uint64_t exact_ridge_bytes(const RidgeProblem& problem, std::size_t columns) {
  const std::size_t rows = problem.targets.rows();
  const std::size_t targets = problem.targets.columns();
  const std::size_t edge = std::min(rows, columns);
  const std::size_t alphas = many_rungs.count();
  const std::size_t workers = std::min(most_scoring_threads, divide_up(rows, probes_per_task));
  const std::size_t for_each_edge = (alphas + 5) * (BandForm::bandwidth_for(edge) + 1 + targets) +
                                    workers * (2 * probes_per_task + 8);
  const std::size_t largest = largest_block(rows, columns);
  const bool fits_without = std::ranges::any_of(
      problem.hold_outs.sets, [&](const HoldOut& set) { return set.rows.size() > largest; });
  const std::size_t for_fits_without =
      fits_without ? (2 * edge + 4 * probes_per_task) * (edge + alphas * targets) : 0;
  return gram_matrix_bytes(edge) +
         hold_out_bytes(problem.hold_outs, most_scoring_threads, 2 * edge + 2 * targets + 256,
                        largest) +
         sizeof(double) * (rows * (columns + alphas + 8 + 5 * targets) + edge * for_each_edge +
                           columns * (2 * targets + 8) + for_fits_without);
}

}  // namespace shapejit::ridge
