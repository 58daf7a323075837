#include "sketch/sketch.hpp"

#include <algorithm>
#include <cmath>

#include "base/bounded.hpp"
#include "base/fail.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "base/rounding.hpp"
#include "base/vectorized.hpp"
#include "linalg/factorizations.hpp"
#include "linalg/products.hpp"
#include "ridge/scaling.hpp"
#include "sketch/block_system.hpp"

namespace shapejit::sketch {
namespace {

constexpr std::size_t most_directions = 256;
constexpr std::size_t rows_per_block = 256;
/// Features in doubles are computed for so many series at a time.
constexpr std::size_t wide_rows = 32;
constexpr int power_steps = 6;
/// The alpha of fewer series may be one at which nothing is learned, and would stay for good.
constexpr std::size_t least_for_alpha = 64;

/// The classes' means take up a direction each.
std::size_t directions_for(std::size_t outputs) {
  return std::min(64 + outputs, most_directions);
}

/// What brings a feature to an input less its mean.
struct InputScales {
  std::span<const double> centers;
  std::vector<double> factors;
  Bound<double> bound;
  std::vector<double> gains;
  std::vector<double> means;
};

template <class Feature>
[[gnu::always_inline]] inline void write_inputs_of(const InputScales& own, const Feature* features,
                                                   double root, float* inputs) {
  const std::size_t count = own.centers.size();
  const Bound<double> bound = own.bound;
  const double* centers = own.centers.data();
  const double* factors = own.factors.data();
  const double* gains = own.gains.data();
  const double* means = own.means.data();
#pragma omp simd
  for (std::size_t j = 0; j < count; ++j) {
    const double input = bound((features[j] - centers[j]) * factors[j]) * gains[j];
    inputs[j] = static_cast<float>(root * (input - means[j]));
  }
}

SHAPEJIT_VECTORIZED void write_inputs(const InputScales& own, const float* features, double root,
                                      float* inputs) {
  write_inputs_of(own, features, root, inputs);
}

SHAPEJIT_VECTORIZED void write_inputs(const InputScales& own, const double* features, double root,
                                      float* inputs) {
  write_inputs_of(own, features, root, inputs);
}

SHAPEJIT_VECTORIZED void round_direction(std::span<const float> values, float factor,
                                         std::int16_t* __restrict levels) {
  for (std::size_t j = 0; j < values.size(); ++j)
    levels[j] = nearest_short_level(values[j] * factor);
}

/// Orthonormal rows that span about the leading eigenvectors of a Gram matrix. Any such rows give a
/// sketch that claims no more than the series show, so a few steps of the power method will do.
Mat<double> leading_directions(const Mat<double>& gram, Index count) {
  if (gram.rows() <= count) return Mat<double>::Identity(gram.rows(), gram.rows());
  Mat<double> rows(count, gram.cols());
  Random random(0);
  for (double& value : std::span(rows.data(), rows.size())) value = random.uniform() - 0.5;
  // The shift keeps the rows independent where the matrix has too few directions.
  const double trace = gram.trace();
  for (int step = 0; step < power_steps; ++step) {
    multiply(Mat<double>(rows), gram, rows, trace > 0 ? 1 / trace : 0, 1e-6);
    for (Index i = 0; i < count; ++i) {
      for (Index before = 0; before < i; ++before)
        rows.row(i) -= rows.row(i).dot(rows.row(before)) * rows.row(before);
      rows.row(i).normalize();
    }
  }
  return rows;
}

/// The Gram matrix was summed in float32, and a penalty must outweigh its errors. Those of series
/// that are alike add up.
double above_rounding(const Stage& stage, const Mat<double>& gram, double penalty) {
  penalty = std::max(penalty, 1e-6 * gram.diagonal().maxCoeff());
  while (penalty < 1e-4 * gram.trace()) {
    Mat<double> shifted = gram;
    shifted.diagonal().array() += penalty / 4;
    if (invert_factor(stage, shifted)) break;
    penalty *= 4;
  }
  return penalty;
}

/// Takes in series a block at a time. With `learns`, the weights follow.
class Sketcher {
 public:
  Sketcher(const MemoryBudget& budget, const ridge::RidgeFit& fit, const Sketch& sketch,
           const ridge::RidgeProblem& problem, const ridge::Producer& produce, bool learns)
      : problem_(problem),
        produce_(produce),
        columns_(std::ssize(fit.linear.means)),
        outputs_(learns ? std::ssize(fit.linear.intercepts) : 0),
        most_(std::min<Index>(directions_for(fit.linear.intercepts.size()), columns_)),
        held_(std::ssize(sketch.steps)),
        scales_{fit.linear.means, {}, Bound<double>(fit.linear.bound), {}, sketch.means},
        alpha_(sketch.alpha),
        weight_(sketch.weight),
        lost_(sketch.lost) {
    for (Index j = 0; j < columns_; ++j) {
      scales_.factors.push_back(1 / fit.linear.scales[j]);
      scales_.gains.push_back(ridge::bounded_factor(fit.deviations[j]));
    }
    for (std::size_t row = 0; row < problem.row_weights.size(); ++row) {
      if (problem.row_weights[row] > 0) order_.push_back(row);
    }
    // A block of one class or one person would make the sketch forget the others sooner.
    Random(0).sample_to_front(std::span(order_), order_.size());
    const Index block = Pieces(order_.size(), rows_per_block).largest();
    const Index kept = std::min<Index>(most_, held_ + std::ssize(order_));
    const Index rows = std::max(kept, held_) + block;
    const Index made = kept + outputs_ + 1;
    budget.require(columns_ * (sizeof(float) * (rows + 2 * made) +
                               sizeof(double) * (wide_rows + 4 * outputs_ + 8)) +
                       gram_matrix_bytes(rows) + 6 * sizeof(double) * rows * rows,
                   "keeping a model updatable");
    rows_ = large_matrix<float>(rows, columns_);
    made_ = large_matrix<float>(made, columns_);
    for (Index i = 0; i < held_; ++i) {
      rows_.row(i) = mapped(&sketch.levels[i * columns_], 1, columns_).cast<float>() *
                     static_cast<float>(sketch.steps[i]);
    }
    if (!learns) return;
    weights_ =
        mapped(fit.linear.weights) * mapped(fit.deviations.data(), 1, columns_).row(0).asDiagonal();
    for (Index k = 0; k < outputs_; ++k)
      levels_.push_back(fit.linear.intercepts[k] + weights_.row(k).dot(means()));
  }

  void run(const Stage& stage) {
    const Pieces blocks(order_.size(), rows_per_block);
    for (std::size_t b = 0; b < blocks.count(); ++b) {
      const auto rows = blocks.part_of(std::span(order_), b);
      std::ranges::sort(rows);
      add(stage.step(b, blocks.count()), rows, b == 0);
    }
  }

  Sketch sketch() const {
    Sketch result{alpha_, weight_, lost_, scales_.means};
    result.levels.resize(held_ * columns_);
    for (Index i = 0; i < held_; ++i) {
      const float step = std::max(rows_.row(i).cwiseAbs().maxCoeff() / 32'000, 1e-30F);
      result.steps.push_back(step);
      round_direction({rows_.row(i).data(), static_cast<std::size_t>(columns_)}, 1 / step,
                      &result.levels[i * columns_]);
    }
    return result;
  }

  void write_to(ridge::RidgeFit& fit) && {
    mapped(fit.linear.weights) =
        weights_ * mapped(scales_.gains.data(), 1, columns_).row(0).asDiagonal();
    for (Index k = 0; k < outputs_; ++k)
      fit.linear.intercepts[k] = levels_[k] - weights_.row(k).dot(means());
    fit.linear.alpha = alpha_;
    fit.held_out_rows = std::move(first_.held_out_rows);
    fit.held_out_scores = std::move(first_.held_out_scores);
    fit.held_out_counts = std::move(first_.held_out_counts);
  }

 private:
  Eigen::Map<const Eigen::RowVectorXd> means() const { return {scales_.means.data(), columns_}; }

  /// Puts the weighted inputs of some series below the directions.
  void read(const Stage& stage, std::span<const std::size_t> rows, const Eigen::VectorXd& roots) {
    const Pieces pieces(rows.size(), produce_.narrow ? rows.size() : wide_rows);
    Mat<double> wide(produce_.narrow ? 0 : pieces.largest(), columns_);
    for (std::size_t piece = 0; piece < pieces.count(); ++piece) {
      const Stage step = stage.step(piece, pieces.count());
      const Index first = held_ + static_cast<Index>(pieces.first(piece));
      const auto convert = [&](const auto& write, auto* features) {
        write(step, pieces.part_of(rows, piece), features);
        step.part(1, 1)
            .sized_for(20 * static_cast<double>(pieces.size(piece) * columns_))
            .for_each(pieces.size(piece), [&](Index i, unsigned) {
              write_inputs(scales_, features + i * columns_, roots[first + i],
                           &rows_(first + i, 0));
            });
      };
      produce_.narrow ? convert(produce_.narrow, &rows_(first, 0))
                      : convert(produce_.wide, wide.data());
    }
  }

  /// Under the weights so far.
  Matrix scores_of(const Stage& stage, const Eigen::VectorXd& roots, Index count) const {
    const double unit = std::max(weights_.cwiseAbs().maxCoeff(), 1e-300);
    const Mat<float> narrow = (weights_ / unit).cast<float>();
    Mat<float> products(outputs_, count);
    tiled_multiply(stage, narrow, rows_.middleRows(held_, count).transpose(), products);
    Matrix scores(count, outputs_);
    for (Index i = 0; i < count; ++i) {
      for (Index k = 0; k < outputs_; ++k)
        scores(i, k) = levels_[k] + unit * products(k, i) / roots[held_ + i];
    }
    return scores;
  }

  /// For each target, what each direction and each series adds to its weights. It also moves the
  /// score at the old mean.
  Mat<double> solve(const Stage& stage, std::span<const std::size_t> rows, const Mat<double>& gram,
                    const Eigen::VectorXd& roots, bool is_first) {
    const double penalty = above_rounding(
        stage, gram, alpha_ + lost_ / static_cast<double>(std::max<Index>(columns_ - held_, 1)));
    ridge::RidgeProblem own{Matrix(rows.size(), outputs_)};
    own.doubts_targets = problem_.doubts_targets;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      std::ranges::copy(problem_.targets.row(rows[at]), own.targets.row(at).begin());
      own.row_weights.push_back(problem_.row_weights[rows[at]]);
    }
    BlockSystem system(stage, gram, roots, penalty, weight_,
                       scores_of(stage, roots, std::ssize(rows)),
                       sets_among(problem_.hold_outs, rows));
    ridge::RidgeFit fit = ridge::fit_despite_wild_targets(
        stage, own, ridge::TrainingRows(own),
        [&](const Stage&, const Matrix& targets) { return system.fit(targets); });
    // Later blocks cannot hold out what the earlier ones took in.
    if (is_first) {
      for (std::size_t& row : fit.held_out_rows) row = rows[row];
      fit.held_out_counts.assign(fit.held_out_rows.size(), static_cast<double>(order_.size()) /
                                                               static_cast<double>(rows.size()));
      first_ = std::move(fit);
    }
    for (Index k = 0; k < outputs_; ++k)
      levels_[k] += system.coefficients().row(k).dot(roots) / weight_;
    return system.coefficients() / penalty;
  }

  void add(const Stage& stage, std::span<const std::size_t> rows, bool is_first) {
    const Index size = held_ + std::ssize(rows);
    Eigen::VectorXd roots = Eigen::VectorXd::Zero(size);
    for (Index i = held_; i < size; ++i)
      roots[i] = std::sqrt(problem_.row_weights[rows[i - held_]]);
    read(stage.part(0, 0.5), rows, roots);
    const auto all = rows_.topRows(size);
    const Mat<double> gram =
        gram_matrix(stage.part(0.5, 0.75), all).selfadjointView<Eigen::Upper>();

    // The scatter about the new mean is that of these combinations of the rows.
    const double added = roots.squaredNorm();
    const double total = weight_ + added;
    const Mat<double> centering =
        Mat<double>::Identity(size, size) -
        (1 - std::sqrt(weight_ / total)) / added * roots.lazyProduct(roots.transpose());
    const Mat<double> centered = product(centering, product(gram, centering));
    const Mat<double> directions = leading_directions(centered, most_);
    const Index kept = directions.rows();

    // One product gives the new directions, the move of the mean and that of the weights.
    Mat<float> mixes(kept + 1 + outputs_, size);
    mixes.topRows(kept) = product(directions, centering).cast<float>();
    mixes.row(kept) = (roots / total).cast<float>();
    double unit = 1;
    if (outputs_ > 0) {
      const Mat<double> moves = solve(stage.part(0.75, 0.75), rows, gram, roots, is_first);
      unit = std::max(moves.cwiseAbs().maxCoeff(), 1e-300);
      mixes.bottomRows(outputs_) = (moves / unit).cast<float>();
    }
    tiled_multiply(stage.part(0.75, 1), mixes, all, made_.topRows(mixes.rows()));
    const Eigen::RowVectorXd shift = made_.row(kept).cast<double>();
    for (Index k = 0; k < outputs_; ++k) {
      weights_.row(k) += unit * made_.row(kept + 1 + k).cast<double>();
      levels_[k] += weights_.row(k).dot(shift);
    }
    mapped(scales_.means.data(), 1, columns_) += shift;
    rows_.topRows(kept) = made_.topRows(kept);
    const double captured = product(directions, centered).cwiseProduct(directions).sum();
    lost_ += std::max(centered.trace() - captured, 0.0);
    weight_ = total;
    held_ = kept;
  }

  const ridge::RidgeProblem& problem_;
  const ridge::Producer& produce_;
  Index columns_;
  Index outputs_;  ///< 0 unless it learns.
  Index most_;     ///< Directions.
  Index held_;
  InputScales scales_;
  double alpha_;
  double weight_;
  double lost_;
  std::vector<std::size_t> order_;
  Mat<float> rows_;  ///< The directions, and then a block's inputs.
  Mat<float> made_;
  Mat<double> weights_;         ///< Of the inputs.
  std::vector<double> levels_;  ///< The scores at their mean.
  ridge::RidgeFit first_;       ///< The held-out scores of the first block.
};

}  // namespace

void Sketch::check(std::size_t columns) const {
  const auto is_within = [](double least, double most) {
    return [=](double x) { return x >= least && x <= most; };
  };
  if (means.size() != columns || steps.size() > std::min(most_directions, columns) ||
      levels.size() != steps.size() * columns)
    reject("what the model keeps for updates does not fit its features");
  if (!is_within(0, 1e100)(lost) || !is_within(1e-300, 1e100)(alpha) ||
      !is_within(1e-300, 1e100)(weight) || !std::ranges::all_of(means, is_within(-1e9, 1e9)) ||
      !std::ranges::all_of(steps, is_within(0, 1e20)))
    reject("what the model keeps for updates has a number that is out of range");
}

Sketch summarize(const Stage& stage, const MemoryBudget& budget, const ridge::RidgeFit& fit,
                 const ridge::RidgeProblem& problem, const ridge::Producer& produce) {
  const std::size_t columns = fit.linear.means.size();
  const ridge::TrainingRows rows(problem);
  Sketch empty{.alpha = fit.linear.alpha, .means = std::vector<double>(columns)};
  if (rows.total_weight < least_for_alpha)
    empty.alpha = std::min(empty.alpha, rows.given_unit * rows.alpha_unit(columns));
  Sketcher sketcher(budget, fit, empty, problem, produce, false);
  sketcher.run(stage);
  return sketcher.sketch();
}

void update(const Stage& stage, const MemoryBudget& budget, const ridge::RidgeProblem& problem,
            const ridge::Producer& produce, ridge::RidgeFit& fit, Sketch& sketch) {
  Sketcher sketcher(budget, fit, sketch, problem, produce, true);
  sketcher.run(stage);
  sketch = sketcher.sketch();
  std::move(sketcher).write_to(fit);
}

}  // namespace shapejit::sketch
