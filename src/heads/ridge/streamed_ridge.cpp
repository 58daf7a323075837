#include "ridge/streamed_ridge.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "ridge/davidson.hpp"
#include "ridge/row_steps.hpp"

namespace shapejit::ridge {
namespace {

/// So few that a block stays in the cache from its computing to its products.
constexpr std::size_t streamed_block_rows = 128;
/// Passes end when the next one promises less than this share of the squared error.
constexpr double streaming_tolerance = 2e-3;

class StreamedRidge {
 public:
  StreamedRidge(const Stage& stage, const RidgeProblem& problem, const TrainingRows& rows,
                const Producer& produce, const SampledProblem& sampled, FeatureSource& source,
                const SolverSizes& sizes)
      : problem_(problem),
        rows_(rows),
        sample_(sampled.sample),
        sample_rows_(sampled.problem),
        solver_(make_iterative_solver(stage, source, sampled.problem, sample_rows_, sizes)),
        columns_(std::ssize(solver_->standardization.factors)),
        packer_(produce, streamed_block_rows, columns_) {}

  Attempt fit(const Stage& stage, const Matrix& targets) {
    Attempt result = fit_sample(stage.part(0, 0.1), targets);
    LinearModel& linear = result.fit.linear;
    linear.intercepts = target_means(targets, rows_.weights);
    const double unit = target_unit(targets, linear.intercepts);
    const auto intercepts = mapped(linear.intercepts.data(), 1, targets.columns());
    residuals_ = ((mapped(targets).rowwise() - intercepts.row(0)) / unit).cast<float>();
    const Eigen::Array<double, 1, Eigen::Dynamic> factors =
        mapped(solver_->standardization.factors.data(), 1, columns_);
    Mat<double> weights =
        mapped(linear.weights).array().rowwise() * (factors > 0).select(1 / (unit * factors), 0);
    // Measured by one series, the best alpha falls at least as fast as the root of their number.
    const double growth = rows_.total_weight / sample_rows_.total_weight;
    const double sample_alpha = linear.alpha;
    linear.alpha *= std::sqrt(growth);
    descend(stage.part(0.1, 1), linear.alpha, weights,
            [&](const Stage& part, const Mat<double>& r) {
              return Mat<double>(solver_
                                     ->solve_roughly(part, r.cast<float>(),
                                                     sample_alpha / std::sqrt(std::sqrt(growth)))
                                     .cast<double>() /
                                 growth);
            });

    if (problem_.doubts_targets) {
      result.scores = targets;
      mapped(result.scores) -= unit * residuals_.cast<double>();
    }
    mapped(linear.weights) = unit * weights;
    for (Index k = 0; k < weights.rows(); ++k)
      linear.intercepts[k] -= unit * weights.row(k).dot(mean_);
    result.fit.deviations.clear();
    unstandardize(result.fit, solver_->standardization);
    return result;
  }

 private:
  Attempt fit_sample(const Stage& stage, const Matrix& targets) {
    Matrix own(sample_.rows.size(), targets.columns());
    mapped(own) = mapped(targets)(sample_.rows, Eigen::indexing::all);
    RidgeFit fit = solver_->fit(stage, own).fit;
    for (std::size_t at = 0; std::size_t& row : fit.held_out_rows) {
      fit.held_out_counts[at++] *= sample_.counts[row];
      row = sample_.rows[row];
    }
    return {std::move(fit)};
  }

  /// Conjugate gradients for each target. Each direction is made conjugate to the one before
  /// explicitly, since the preconditioner is solved only roughly.
  void descend(Stage stage, double alpha, Mat<double>& weights, const auto& precondition) {
    const double least_error = 1e-6 * squared_error();
    Mat<float> scores(residuals_.rows(), residuals_.cols());
    Mat<double> descent = -pass(stage.part(0, 0.3), weights, true, scores) - alpha * weights;
    residuals_ -= scores;
    Mat<double> directions = Mat<double>::Zero(weights.rows(), columns_);
    Mat<double> images = directions;
    for (std::size_t passes = 1;; ++passes) {
      stage = stage.part(0.3, 1);
      const Mat<double> next = precondition(stage.part(0, 0.05), descent);
      if (dots(next, descent).sum() <= streaming_tolerance * (squared_error() + least_error))
        return;
      if (passes == problem_.most_passes) throw NotConverged::after(passes);
      directions =
          next - ratios(dots(next, images), dots(directions, images)).asDiagonal() * directions;
      images = pass(stage.part(0.05, 0.3), directions, false, scores) + alpha * directions;
      const Eigen::VectorXd steps = ratios(dots(directions, descent), dots(directions, images));
      weights += steps.asDiagonal() * directions;
      descent -= steps.asDiagonal() * images;
      residuals_ -= scores * steps.cast<float>().asDiagonal();
    }
  }

  double squared_error() const {
    double sum = 0;
    for (Index i = 0; i < residuals_.rows(); ++i)
      sum += rows_.weights[i] * residuals_.row(i).squaredNorm();
    return sum;
  }

  /// With Z centered on its weighted mean, writes scores = Z · directionsᵀ and returns scoresᵀ·W·Z.
  /// The first pass takes the residuals away from the scores for that, and learns the mean.
  Mat<double> pass(const Stage& stage, const Mat<double>& directions, bool is_first,
                   Mat<float>& scores) {
    const Index count = directions.rows();
    const Index width = count + (is_first ? 1 : 0);
    const Mat<float> narrow = directions.cast<float>();
    const Pieces blocks(scores.rows(), streamed_block_rows);
    const Pieces waves(blocks.count(), stage.threads());
    const LevelScale scale(solver_->standardization);
    const PaddedRows<Level> levels(waves.largest(), feature_block_size(blocks.largest(), columns_));
    Mat<float> products(waves.largest() * width, columns_);
    Mat<double> sum = Mat<double>::Zero(width, columns_);
    for (std::size_t wave = 0; wave < waves.count(); ++wave) {
      const Stage step = stage.step(wave, waves.count());
      const auto block_in = [&](std::size_t lane) {
        return std::span(&levels.all()(lane, 0),
                         feature_block_size(blocks.size(waves.first(wave) + lane), columns_));
      };
      for (std::size_t lane = 0, b = waves.first(wave); lane < waves.size(wave); ++lane, ++b)
        packer_.pack(step.part(0, 0), blocks.first(b), blocks.size(b), block_in(lane));
      step.for_each(waves.size(wave), [&](std::size_t lane, unsigned) {
        const RunOptions alone{.threads = 1};
        bound_feature_block({alone, ""}, solver_->before_bound, block_in(lane));
        const StandardizedBlock block(FeatureBlock(block_in(lane), columns_), scale);
        const std::size_t b = waves.first(wave) + lane;
        block.project(narrow, blocks.rows_of(scores, b));
        Mat<float> coefficients = Mat<float>::Ones(block.rows(), width);
        coefficients.leftCols(count) = blocks.rows_of(scores, b);
        if (is_first) coefficients.leftCols(count) -= blocks.rows_of(residuals_, b);
        for (Index i = 0; i < block.rows(); ++i)
          coefficients.row(i) *= static_cast<float>(rows_.weights[blocks.first(b) + i]);
        block.combine(coefficients, products.middleRows(lane * width, width));
      });
      for (std::size_t lane = 0; lane < waves.size(wave); ++lane)
        sum += products.middleRows(lane * width, width).cast<double>();
    }
    if (is_first) mean_ = sum.row(count) / rows_.total_weight;
    for (Index k = 0; k < count; ++k) {
      const double along = directions.row(k).dot(mean_);
      sum.row(k) -= rows_.total_weight * along * mean_;
      scores.col(k).array() -= static_cast<float>(along);
    }
    return sum.topRows(count);
  }

  const RidgeProblem& problem_;
  const TrainingRows& rows_;
  const RowSample& sample_;
  TrainingRows sample_rows_;
  std::unique_ptr<IterativeSolver> solver_;
  Index columns_;
  BlockPacker packer_;
  Eigen::RowVectorXd mean_;  ///< Of the standardized features of all series.
  Mat<float> residuals_;     ///< A row for each series.
};

}  // namespace

SampledProblem::SampledProblem(const RidgeProblem& whole, std::size_t size)
    : sample(draw_rows(whole.targets, TrainingRows(whole).weights, size)),
      problem{.targets = Matrix(sample.rows.size(), whole.targets.columns()),
              .noise_levels = whole.noise_levels,
              .most_passes = whole.most_passes} {
  mapped(problem.targets) = mapped(whole.targets)(sample.rows, Eigen::indexing::all);
  for (std::size_t at = 0; const std::size_t row : sample.rows)
    problem.row_weights.push_back(whole.row_weights[row] * sample.counts[at++]);
  const auto add_sampled = [&](std::span<const std::size_t> rows,
                               std::vector<std::size_t>& places) {
    for (const std::size_t row : rows) {
      const auto found = std::ranges::lower_bound(sample.rows, row);
      if (found != sample.rows.end() && *found == row)
        places.push_back(found - sample.rows.begin());
    }
  };
  const HoldOuts& given = whole.hold_outs;
  HoldOuts& own = problem.hold_outs;
  add_sampled(given.unscored, own.unscored);
  for (const HoldOut& set : given.sets) {
    HoldOut part;
    add_sampled(std::span(set.rows).first(set.scored), part.rows);
    part.scored = part.rows.size();
    add_sampled(std::span(set.rows).subspan(set.scored), part.rows);
    if (part.scored > 0) own.sets.push_back(std::move(part));
  }
  const double growth = static_cast<double>(whole.targets.rows()) / static_cast<double>(size);
  own.distinct_share = std::min(given.distinct_share * growth, 1.0);
  own.independent_share = std::min(given.independent_share * growth, 1.0);
}

std::uint64_t streaming_bytes(std::size_t rows, std::size_t columns, std::size_t targets,
                              std::size_t lanes) {
  const std::uint64_t block = feature_block_size(streamed_block_rows, columns) * sizeof(Level);
  return (lanes + 4) * block + columns * (targets + 1) * (4 * lanes + 80) +
         rows * (24 * targets + 48);
}

RidgeFit fit_streamed_ridge(const Stage& stage, const RidgeProblem& problem,
                            const Producer& produce, const SampledProblem& sampled,
                            FeatureSource& source, const SolverSizes& sizes) {
  const TrainingRows rows(problem);
  StreamedRidge solver(stage.part(0, 0.02), problem, rows, produce, sampled, source, sizes);
  return fit_despite_wild_targets(stage.part(0.02, 1), problem, rows,
                                  std::bind_front(&StreamedRidge::fit, &solver));
}

}  // namespace shapejit::ridge
