#include "ridge/streamed_ridge.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "ridge/davidson.hpp"
#include "ridge/row_steps.hpp"

namespace shapejit::ridge {
namespace {

/// So few that a block stays in the cache from its computing to its products.
constexpr std::size_t streamed_block_rows = 128;
/// Passes end when the next one promises less than this share of the squared error.
constexpr double streaming_tolerance = 2e-3;
/// With fewer batches, a pass of steps gains no more than one of conjugate gradients.
constexpr std::size_t least_batches = 4;
constexpr std::size_t most_batches = 16;

using Preconditioning = std::function<Mat<double>(const Stage&, const Mat<double>&)>;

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
    const Preconditioning precondition = [&](const Stage& part,
                                             const Mat<double>& r) -> Mat<double> {
      const double alpha = sample_alpha / std::sqrt(std::sqrt(growth));
      return solver_->solve_roughly(part, r.cast<float>(), alpha).cast<double>() / growth;
    };
    const std::size_t batches = std::min(targets.rows() / sample_.rows.size(), most_batches);
    const double middle = batches >= least_batches ? 0.5 : 0.1;
    if (batches >= least_batches)
      approach(stage.part(0.1, middle), linear.alpha, batches, weights, precondition);
    descend(stage.part(middle, 1), linear.alpha, weights, precondition);

    if (problem_.doubts_targets) {
      result.scores = targets;
      mapped(result.scores) -= unit * residuals_.cast<double>();
    }
    mapped(linear.weights) = unit * weights;
    for (Index k = 0; k < weights.rows(); ++k)
      linear.intercepts[k] -= unit * weights.row(k).dot(mean_);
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

  /// One pass with a step after each random batch of series, whose length the next batch measures.
  /// Each step is noisy, but the mean of the weights is close to the solution, and the mean of the
  /// batches' gradients is about the gradient there.
  void approach(const Stage& stage, double alpha, std::size_t count, Mat<double>& weights,
                const Preconditioning& precondition) {
    std::vector<std::size_t> order = rows_from(0, residuals_.rows());
    std::erase_if(order, [&](std::size_t row) { return rows_.weights[row] == 0; });
    Random(0).sample_to_front(std::span(order), order.size());
    const Pieces batches(order.size(), divide_up(order.size(), count));
    const Index targets = weights.rows();
    Mat<double> both = Mat<double>::Zero(2 * targets, columns_);
    auto current = both.topRows(targets);
    auto directions = both.bottomRows(targets);
    current = weights;
    weights.setZero();
    Mat<double> mean_descent = weights;
    Eigen::VectorXd promises = Eigen::VectorXd::Zero(targets);
    Eigen::VectorXd steps;
    for (std::size_t b = 0; b < batches.count(); ++b) {
      const Stage step = stage.step(b, batches.count());
      const std::span rows = batches.part_of(std::span(order), b);
      std::ranges::sort(rows);
      double share = 0;
      for (const std::size_t row : rows) share += rows_.weights[row] / rows_.total_weight;
      Mat<double> products =
          sweep(step.part(0, 0.9), rows, both, 2 * targets,
                [&](std::size_t row, auto own) { own.head(targets) -= residuals_.row(row); });
      products = products / share + alpha * both;
      const Mat<double> images = products.bottomRows(targets);
      steps = ratios(promises, dots(directions, images));
      current += steps.asDiagonal() * directions;
      const Mat<double> descent = -products.topRows(targets) - steps.asDiagonal() * images;
      weights += share * current;
      mean_descent += share * descent;
      directions =
          precondition(step.part(0.9, 1), b + 1 < batches.count() ? descent : mean_descent);
      promises = dots(directions, descent);
    }
    weights += steps.asDiagonal() * directions;
  }

  /// Conjugate gradients for each target. Each direction is made conjugate to the one before
  /// explicitly, since the preconditioner is solved only roughly.
  void descend(Stage stage, double alpha, Mat<double>& weights,
               const Preconditioning& precondition) {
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
    Mat<double> sum = sweep(stage, rows_from(0, scores.rows()), directions,
                            count + (is_first ? 1 : 0), [&](std::size_t row, auto own) {
                              scores.row(row) = own.head(count);
                              if (is_first) own.head(count) -= residuals_.row(row);
                            });
    if (is_first) mean_ = sum.row(count) / rows_.total_weight;
    for (Index k = 0; k < count; ++k) {
      const double along = directions.row(k).dot(mean_);
      sum.row(k) -= rows_.total_weight * along * mean_;
      scores.col(k).array() -= static_cast<float>(along);
    }
    return sum.topRows(count);
  }

  /// Returns Cᵀ·W·Z for some series. A row of C has the scores along the directions, and ones up to
  /// `width`, as change(series, row) leaves them.
  Mat<double> sweep(const Stage& stage, std::span<const std::size_t> rows,
                    const Mat<double>& directions, Index width, const auto& change) {
    const Mat<float> narrow = directions.cast<float>();
    const Pieces blocks(rows.size(), streamed_block_rows);
    const Pieces waves(blocks.count(), stage.threads());
    const LevelScale scale(solver_->standardization);
    const PaddedRows<Level> levels(static_cast<Index>(waves.largest() * blocks.largest()),
                                   columns_);
    Mat<float> products(waves.largest() * width, columns_);
    Mat<double> sum = Mat<double>::Zero(width, columns_);
    for (std::size_t wave = 0; wave < waves.count(); ++wave) {
      const Stage step = stage.step(wave, waves.count());
      const auto rows_in = [&](std::size_t lane) {
        return blocks.part_of(rows, waves.first(wave) + lane);
      };
      const auto levels_in = [&](std::size_t lane) -> Out<Level> {
        return levels.all().middleRows(lane * blocks.largest(), rows_in(lane).size());
      };
      for (std::size_t lane = 0; lane < waves.size(wave); ++lane)
        packer_.pack_bounded(step.part(0, 0), rows_in(lane), solver_->before_bound,
                             levels_in(lane));
      step.for_each(waves.size(wave), [&](std::size_t lane, unsigned) {
        const StandardizedBlock block(levels_in(lane), scale);
        Mat<float> coefficients = Mat<float>::Ones(block.rows(), width);
        block.project(narrow, coefficients.leftCols(narrow.rows()));
        for (Index i = 0; const std::size_t row : rows_in(lane)) {
          change(row, coefficients.row(i));
          coefficients.row(i++) *= static_cast<float>(rows_.weights[row]);
        }
        block.combine(coefficients, products.middleRows(lane * width, width));
      });
      for (std::size_t lane = 0; lane < waves.size(wave); ++lane)
        sum += products.middleRows(lane * width, width).cast<double>();
    }
    return sum;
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
              .bound = whole.bound,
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
  return (lanes + 4) * block + columns * (targets + 1) * (8 * lanes + 112) +
         rows * (24 * targets + 56);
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
