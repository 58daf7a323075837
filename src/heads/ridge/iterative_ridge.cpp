#include "ridge/iterative_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "linalg/integer_gram.hpp"
#include "ridge/alpha_search.hpp"
#include "ridge/davidson.hpp"
#include "ridge/scaling.hpp"
#include "ridge/trials.hpp"

namespace shapejit::ridge {
namespace {

/// Fit f is trial f, or after the last trial the fit to all series.
class IterativeRidge final : public IterativeSolver {
 public:
  IterativeRidge(const Stage& stage, FeatureSource& source, const RidgeProblem& problem,
                 const TrainingRows& rows, const SolverSizes& sizes)
      : source_(source),
        problem_(problem),
        rows_(rows),
        sizes_(sizes),
        trials_(plan_trials(problem, rows, sizes.trials, sizes.held_out, sizes.sample)),
        fits_(trials_.scored.size() + 1) {
    standardize(stage.part(0, 0.15));
    for (std::size_t t = 0; t < trials_.scored.size(); ++t) {
      const RowSample& scored = trials_.scored[t];
      fits_[t].held_out.features =
          gather(stage.part(0.15, 0.2).step(t, trials_.scored.size()), scored, t);
      for (std::size_t at = 0; at < scored.rows.size(); ++at) {
        held_out_share_ += std::pow(root_of(scored, at), 2) / rows.total_weight;
        places_[scored.rows[at]] = 0;
      }
    }
    for (std::size_t next = 0; auto& [row, place] : places_) place = next++;
    fits_.back().held_out.features = Mat<float>(0, means_.cols());
    sample_ = gather(stage.part(0.2, 0.25), trials_.sample, fits_.size() - 1);
    precondition(stage.part(0.25, 1));
  }

  Attempt fit(const Stage& stage, const Matrix& targets) override {
    Attempt result{{scaling_}};
    RidgeFit& fit = result.fit;
    fit.linear.weights = Matrix(targets.columns(), means_.cols());
    fit.linear.intercepts = target_means(targets, rows_.weights);
    fit.held_out_scores = Matrix(places_.size(), targets.columns());
    fit.held_out_counts.resize(places_.size());
    for (const auto& [row, place] : places_) fit.held_out_rows.push_back(row);
    if (problem_.doubts_targets) result.scores = Matrix(targets.rows(), targets.columns());
    const std::size_t groups = divide_up(targets.columns(), sizes_.group);
    for (std::size_t group = 0; group < groups; ++group) {
      std::vector<std::size_t> members;
      for (std::size_t k = group; k < targets.columns(); k += groups) members.push_back(k);
      solve_group(stage.step(group, groups), targets, members, result);
    }
    unstandardize(fit, standardization);
    return result;
  }

  Mat<float> solve_roughly(const Stage& whole, const Mat<float>& sides, double alpha) override {
    Mat<float> result = Mat<float>::Zero(sides.rows(), sides.cols());
    const Pieces groups(sides.rows(), sizes_.group);
    const Stage stage = whole.part(0, 0);
    for (std::size_t group = 0; group < groups.count(); ++group) {
      const In<float> own = groups.rows_of(sides, group);
      Subspace space(static_cast<Index>(sizes_.basis), own, fits_.back().held_out);
      Mat<float> directions = own;
      for (double gain = 0; !space.is_full();) {
        fits_.back().preconditioner->apply(stage, alpha, directions);
        const Out<float> fresh = space.keep_new(stage, directions);
        if (fresh.rows() == 0) break;
        Mat<float> products(fresh.rows(), fresh.cols());
        pass(stage, std::vector(fresh.rows(), fits_.size() - 1), fresh, products);
        space.expand(stage, fresh, products);
        const auto solution = space.solve(alpha);
        if (!solution) break;
        groups.rows_of(result, group) = space.weights_of(stage, *solution);
        if (std::exchange(gain, solution->gain) > 0.95 * solution->gain) break;
        space.write_residuals(stage, *solution, directions);
      }
    }
    return result;
  }

 private:
  std::uint8_t bit_of(std::size_t fit) const { return fit + 1 < fits_.size() ? 1 << fit : 0; }

  double weight_in(std::size_t fit, std::size_t row) const {
    return (trials_.omitted[row] & bit_of(fit)) == 0 ? rows_.weights[row] : 0;
  }

  double root_of(const RowSample& sample, std::size_t at) const {
    return std::sqrt(rows_.weights[sample.rows[at]] * sample.counts[at]);
  }

  // An intercept that is not penalized amounts to centering on the weighted mean. Each trial has
  // its own, or it would know the mean of its held-out targets.
  void standardize(const Stage& stage) {
    ColumnMoments moments = source_.moments();
    const std::size_t rows = rows_.weights.size();
    if (moments.rows != rows) reject("there are {} targets for {} series", rows, moments.rows);
    before_bound = settle_scales(std::move(moments), problem_, scaling_);
    source_.bound(stage.part(0, 0.6), before_bound);
    standardization = standardize_bounded(source_.moments());

    Mat<float> shares(rows, fits_.size());
    totals_.resize(fits_.size());
    for (std::size_t f = 0; f < fits_.size(); ++f) {
      for (std::size_t i = 0; i < rows; ++i) totals_[f] += weight_in(f, i);
      for (std::size_t i = 0; i < rows; ++i)
        shares(i, f) = static_cast<float>(weight_in(f, i) / totals_[f]);
    }
    means_.resize(fits_.size(), scaling_.means.size());
    source_.combine(stage.part(0.6, 1), standardization, shares, means_);
    const Eigen::RowVectorXf overall = means_.bottomRows(1);
    means_.rowwise() -= overall;
    for (Index j = 0; j < means_.cols(); ++j) {
      if (standardization.factors[j] > 0)
        standardization.centers[j] += overall[j] / standardization.factors[j];
    }
  }

  Mat<float> gather(const Stage& stage, const RowSample& sample, std::size_t fit) const {
    Mat<float> features = large_matrix<float>(sample.rows.size(), means_.cols());
    if (!sample.rows.empty()) source_.gather(stage, standardization, sample.rows, features);
    for (Index at = 0; at < features.rows(); ++at)
      features.row(at) =
          (features.row(at) - means_.row(fit)) * static_cast<float>(root_of(sample, at));
    return features;
  }

  // A preconditioner that is made of a trial's held-out series would damp the very directions that
  // decide their scores.
  void precondition(const Stage& stage) {
    Mat<double> gram = Mat<double>::Zero(sample_.rows(), sample_.rows());
    const RowReader read = [&](Index row, Index first, std::span<float> values) {
      std::copy_n(&sample_(row, first), values.size(), values.begin());
    };
    add_integer_gram(stage.part(0, 0.7), read, sample_.cols(), gram);
    std::vector<Index> earlier;
    for (std::size_t f = 0; f < fits_.size(); ++f) {
      std::vector<Index> own;
      for (Index at = 0; at < sample_.rows(); ++at) {
        if (weight_in(f, trials_.sample.rows[at]) > 0) own.push_back(at);
      }
      fits_[f].preconditioner =
          f > 0 && own == earlier
              ? fits_[f - 1].preconditioner
              : std::make_shared<Preconditioner>(stage.part(0.7, 1).step(f, fits_.size()), sample_,
                                                 gram, own);
      earlier = std::move(own);
    }
  }

  /// Gives each fit its sides and held-out targets, in `unit`. Returns the means of its targets.
  Mat<double> set_targets(const Stage& stage, const Mat<double>& targets, double unit) {
    const Index count = targets.cols();
    Mat<double> means = Mat<double>::Zero(fits_.size(), count);
    Mat<float> coefficients(targets.rows(), fits_.size() * count);
    for (std::size_t f = 0; f < fits_.size(); ++f) {
      for (Index i = 0; i < targets.rows(); ++i)
        means.row(f) += weight_in(f, i) / totals_[f] * targets.row(i);
      for (Index i = 0; i < targets.rows(); ++i) {
        coefficients.row(i).segment(f * count, count) =
            ((targets.row(i) - means.row(f)) / unit * weight_in(f, i)).cast<float>();
      }
      Mat<double>& held = fits_[f].held_out.targets;
      held.resize(fits_[f].held_out.features.rows(), count);
      for (Index at = 0; at < held.rows(); ++at) {
        const RowSample& scored = trials_.scored[f];
        held.row(at) = (targets.row(scored.rows[at]) - means.row(f)) / unit * root_of(scored, at);
      }
    }
    Mat<float> sides(coefficients.cols(), means_.cols());
    source_.combine(stage, standardization, coefficients, sides);
    for (std::size_t f = 0; f < fits_.size(); ++f)
      fits_[f].sides = sides.middleRows(f * count, count);
    return means;
  }

  void pass(const Stage& stage, std::span<const std::size_t> fits, const In<float>& directions,
            Out<float> products) const {
    std::vector<std::uint8_t> bits(fits.size());
    std::ranges::transform(fits, bits.begin(), [&](std::size_t f) { return bit_of(f); });
    source_.normal_product(stage, standardization, {rows_.weights, trials_.omitted, bits},
                           directions, products);
    for (Index i = 0; const std::size_t f : fits) {
      const double along = means_.row(f).cast<double>().dot(directions.row(i).cast<double>());
      products.row(i++) -= static_cast<float>(totals_[f] * along) * means_.row(f);
    }
  }

  void solve_group(const Stage& stage, const Matrix& targets, std::span<const std::size_t> members,
                   Attempt& attempt) {
    RidgeFit& fit = attempt.fit;
    const Eigen::RowVectorXd intercepts =
        mapped(fit.linear.intercepts.data(), 1, targets.columns())(Eigen::indexing::all, members);
    const double unit = target_unit(targets, fit.linear.intercepts);
    const Mat<double> means =
        set_targets(stage.part(0, 0.03),
                    mapped(targets)(Eigen::indexing::all, members).rowwise() - intercepts, unit)
            .rowwise() +
        intercepts;
    // The first group chooses alpha for all.
    const DavidsonResult result = solve_by_davidson(
        stage.part(0.03, 1), {fits_, std::bind_front(&IterativeRidge::pass, this), held_out_share_,
                              rows_.alpha_unit(means_.cols()),
                              fit.linear.alpha > 0 ? std::optional(fit.linear.alpha) : std::nullopt,
                              static_cast<Index>(sizes_.basis), problem_.most_passes});

    fit.linear.alpha = result.alpha;
    mapped(fit.linear.weights)(members, Eigen::indexing::all) =
        unit * result.weights.cast<double>();
    for (std::size_t t = 0; const RowSample& scored : trials_.scored) {
      for (std::size_t at = 0; at < scored.rows.size(); ++at) {
        const std::size_t place = places_.at(scored.rows[at]);
        fit.held_out_counts[place] = scored.counts[at];
        mapped(fit.held_out_scores).row(place)(members) =
            means.row(t) + unit / root_of(scored, at) * result.held_out_scores[t].row(at);
      }
      ++t;
    }
    if (!problem_.doubts_targets) return;
    // Among so many series, a wild one hardly moves its own score.
    Mat<float> scores(targets.rows(), members.size());
    source_.project(stage.part(1, 1), standardization, result.weights, scores);
    mapped(attempt.scores)(Eigen::indexing::all, members) =
        (unit * scores.cast<double>()).rowwise() + intercepts;
  }

  FeatureSource& source_;
  const RidgeProblem& problem_;
  const TrainingRows& rows_;
  SolverSizes sizes_;
  Trials trials_;
  std::vector<NormalEquations> fits_;
  LinearModel scaling_;         ///< Only its means and scales.
  std::vector<double> totals_;  ///< The weight of each fit's series.
  Mat<float> means_;            ///< Of their features.
  Mat<float> sample_;
  std::map<std::size_t, std::size_t> places_;  ///< Of each held-out series among them.
  double held_out_share_ = 0;                  ///< Of the weight of all series.
};

}  // namespace

SolverSizes SolverSizes::within(std::uint64_t bytes, std::size_t rows, std::size_t columns,
                                std::size_t targets, std::size_t trials) {
  SolverSizes sizes{.trials = trials};
  for (const std::size_t divisor : {1, 2, 4, 8}) {
    sizes.held_out = std::clamp<std::size_t>(rows * trials / 5, 1, 2048 / divisor);
    sizes.sample = std::clamp<std::size_t>(rows / 5, 1, 2048 / divisor);
    sizes.group = Pieces(targets, 32 / divisor).largest();
    sizes.basis = std::min(48 * sizes.group, 384 / divisor);
    if (sizes.bytes(rows, columns, targets) <= bytes) break;
  }
  return sizes;
}

std::uint64_t SolverSizes::bytes(std::size_t rows, std::size_t columns, std::size_t targets) const {
  const std::size_t alphas = many_rungs.count();
  const std::size_t fits = trials + 1;
  const std::size_t floats =
      columns * (held_out + sample + fits * (2 * basis + 3 * group + 1) + group) +
      rows * (product_width() + fits);
  const std::size_t doubles = columns * (2 * targets + 10) + rows * (targets + group + 10) +
                              held_out * (basis + targets + alphas * group + 8) +
                              (alphas + fits) * basis * (basis + group) +
                              (trials == 1 ? 2 : fits + 1) * sample * sample;
  return floats * sizeof(float) + doubles * sizeof(double) + integer_gram_bytes(sample);
}

std::unique_ptr<IterativeSolver> make_iterative_solver(const Stage& stage, FeatureSource& source,
                                                       const RidgeProblem& problem,
                                                       const TrainingRows& rows,
                                                       const SolverSizes& sizes) {
  return std::make_unique<IterativeRidge>(stage, source, problem, rows, sizes);
}

RidgeFit fit_iterative_ridge(const Stage& stage, FeatureSource& source, const RidgeProblem& problem,
                             const SolverSizes& sizes) {
  const TrainingRows rows(problem);
  IterativeRidge solver(stage.part(0, 0.15), source, problem, rows, sizes);
  return fit_despite_wild_targets(stage.part(0.15, 1), problem, rows,
                                  std::bind_front(&IterativeRidge::fit, &solver));
}

}  // namespace shapejit::ridge
