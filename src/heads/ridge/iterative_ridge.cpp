#include "ridge/iterative_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "base/fail.hpp"
#include "base/pages.hpp"
#include "base/round_up.hpp"
#include "linalg/integer_gram.hpp"
#include "ridge/alpha_search.hpp"
#include "ridge/davidson.hpp"
#include "ridge/scaling.hpp"
#include "ridge/trials.hpp"

namespace shapejit::ridge {
namespace {

/// Whether these targets, of which there are several, add up to the same for every series.
bool have_one_sum(const Matrix& targets, std::span<const std::size_t> members) {
  const auto sum_of = [&](std::size_t i) {
    double sum = 0;
    for (const std::size_t k : members) sum += targets(i, k);
    return sum;
  };
  std::size_t i = 1;
  while (i < targets.rows() && sum_of(i) == sum_of(0)) ++i;
  return i == targets.rows() && members.size() > 1;
}

/// Twice the sample saves about a quarter of the passes, and takes four times as long.
std::size_t best_sample_size(std::size_t rows, std::size_t targets, std::size_t trials) {
  // Up to so many directions, a pass takes about as long as reading the features.
  constexpr std::size_t free_directions = 6;
  const std::size_t pass_cost = rows * std::max((trials + 1) * targets, free_directions);
  const auto balanced = static_cast<std::size_t>(std::sqrt(10 * static_cast<double>(pass_cost)));
  return std::clamp<std::size_t>(std::min(rows / 5, balanced), 1, 2048);
}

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
        fits_(trials_.scored.size() + 1),
        places_(rows.weights.size()) {
    standardize(stage.part(0, 0.15));
    for (const RowSample& scored : trials_.scored) {
      for (std::size_t at = 0; at < scored.rows.size(); ++at) {
        held_out_share_ += std::pow(root_of(scored, at), 2) / rows.total_weight;
        held_out_rows_.push_back(scored.rows[at]);
      }
    }
    std::ranges::sort(held_out_rows_);
    for (std::uint32_t place = 0; const std::size_t row : held_out_rows_) places_[row] = ++place;
    gather_sample(stage.part(0.15, 0.25));
    precondition(stage.part(0.25, 1));
  }

  Attempt fit(const Stage& stage, const Matrix& targets) override {
    Attempt result{{scaling_}};
    RidgeFit& fit = result.fit;
    fit.linear.weights = Matrix(targets.columns(), means_.cols());
    fit.linear.intercepts = target_means(targets, rows_.weights);
    fit.held_out_scores = Matrix(held_out_rows_.size(), targets.columns());
    fit.held_out_counts.resize(held_out_rows_.size());
    fit.held_out_rows = held_out_rows_;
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
      const Mat<double> none(0, own.rows());
      Subspace space(static_cast<Index>(sizes_.basis), own, none);
      Mat<float> measured(own.rows(), 2 * own.cols());
      Out<float> directions = measured.leftCols(own.cols());
      directions = own;
      for (double gain = 0; !space.is_full();) {
        fits_.back().preconditioner->apply(stage, alpha, directions);
        const Index fresh = space.keep_new(stage, directions);
        if (fresh == 0) break;
        measure(stage, std::vector(fresh, fits_.size() - 1), measured.topRows(fresh));
        if (!space.expand(stage, measured.topRows(fresh))) break;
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
    standardization = standardize_bounded(source_.moments(), problem_.bound);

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

  void gather_sample(const Stage& stage) {
    const RowSample& sample = trials_.sample;
    sample_.emplace(WeightedSample{PaddedRows<Level>(sample.rows.size(), means_.cols()),
                                   Eigen::RowVectorXf(sample.rows.size()),
                                   LevelScale(standardization)});
    for (std::size_t at = 0; at < sample.rows.size(); ++at)
      sample_->roots[at] = static_cast<float>(root_of(sample, at));
    share_page_faults(stage.part(0, 0), sample_->levels.memory());
    if (!sample.rows.empty()) source_.gather(stage, sample.rows, sample_->levels.all());
  }

  // A preconditioner that is made of a trial's held-out series would damp the very directions that
  // decide their scores.
  void precondition(const Stage& stage) {
    const Mat<double> gram = sample_->gram(stage.part(0, 0.7));
    std::vector<Index> earlier;
    for (std::size_t f = 0; f < fits_.size(); ++f) {
      std::vector<Index> own;
      for (Index at = 0; at < gram.rows(); ++at) {
        if (weight_in(f, trials_.sample.rows[at]) > 0) own.push_back(at);
      }
      fits_[f].preconditioner =
          f > 0 && own == earlier
              ? fits_[f - 1].preconditioner
              : std::make_shared<Preconditioner>(stage.part(0.7, 1).step(f, fits_.size()), *sample_,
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
      Mat<double>& held = fits_[f].held_out;
      held.resize(f < trials_.scored.size() ? trials_.scored[f].rows.size() : 0, count);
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

  void measure(const Stage& stage, std::span<const std::size_t> fits, Out<float> rows) const {
    const Index columns = means_.cols();
    const LevelScale& scale = sample_->scale;
    PassDirections directions = scale.round(rows.leftCols(columns));
    for (Index i = 0; const std::size_t f : fits) {
      directions.fits.push_back(bit_of(f));
      directions.offsets[i] -= means_.row(f).dot(rows.row(i).head(columns));
      ++i;
    }
    Mat<float> sums(rows.rows(), columns + 1 + held_out_rows_.size());
    source_.normal_product(stage, {rows_.weights, trials_.omitted, places_}, directions, sums);
    for (Index i = 0; const std::size_t f : fits) {
      rows.row(i).segment(columns, columns) = -sums(i, columns) * means_.row(f);
      scale.add_standardized({&sums(i, 0), &sums(i, columns)}, sums(i, columns), 0,
                             &rows(i, columns));
      for (std::size_t at = 0; f < trials_.scored.size() && at < trials_.scored[f].rows.size();
           ++at) {
        const RowSample& scored = trials_.scored[f];
        rows(i, 2 * columns + at) =
            sums(i, columns + places_[scored.rows[at]]) * static_cast<float>(root_of(scored, at));
      }
      ++i;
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
        stage.part(0.03, 1),
        {fits_, std::bind_front(&IterativeRidge::measure, this), have_one_sum(targets, members),
         held_out_share_, rows_.alpha_unit(means_.cols()),
         fit.linear.alpha > 0 ? std::optional(fit.linear.alpha) : std::nullopt,
         static_cast<Index>(sizes_.basis), problem_.most_passes});

    fit.linear.alpha = result.alpha;
    mapped(fit.linear.weights)(members, Eigen::indexing::all) =
        unit * result.weights.cast<double>();
    for (std::size_t t = 0; const RowSample& scored : trials_.scored) {
      for (std::size_t at = 0; at < scored.rows.size(); ++at) {
        const std::size_t place = places_[scored.rows[at]] - 1;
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
  std::optional<WeightedSample> sample_;
  std::vector<std::size_t> held_out_rows_;
  std::vector<std::uint32_t> places_;  ///< As in PassRows.
  double held_out_share_ = 0;          ///< Of the weight of all series.
};

}  // namespace

SolverSizes SolverSizes::within(std::uint64_t bytes, std::size_t rows, std::size_t columns,
                                std::size_t targets, std::size_t trials) {
  SolverSizes sizes{.trials = trials};
  for (const std::size_t divisor : {1, 2, 4, 8}) {
    sizes.held_out = std::clamp<std::size_t>(rows * trials / 5, 1, most_held_out / divisor);
    sizes.sample = std::min(best_sample_size(rows, targets, trials), 2048 / divisor);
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
      columns * (sample / 2 + fits * (2 * basis + 5 * group + 1) + 4 * group) +
      held_out * (basis + 2 * (fits + 1) * group) + rows * (product_width() + fits + 1);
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
