#include "ridge/iterative_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "linalg/products.hpp"
#include "ridge/davidson.hpp"
#include "ridge/scaling.hpp"

namespace shapejit::ridge {
namespace {

/// A sample of the series with a weight, spread evenly over the classes or the range of the target.
std::vector<std::size_t> choose_sample(const RidgeProblem& problem, std::size_t wanted) {
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < problem.row_weights.size(); ++i) {
    if (problem.row_weights[i] > 0) rows.push_back(i);
  }
  Random(0).sample_to_front(std::span(rows), rows.size());
  std::ranges::stable_sort(rows, [&](std::size_t a, std::size_t b) {
    return std::ranges::lexicographical_compare(problem.targets.row(a), problem.targets.row(b));
  });
  std::vector<std::size_t> chosen(std::min(rows.size(), wanted));
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] = rows[(2 * i + 1) * rows.size() / (2 * chosen.size())];
  }
  std::ranges::sort(chosen);
  return chosen;
}

class IterativeRidge {
 public:
  IterativeRidge(FeatureSource& source, const RidgeProblem& problem, const SolverSizes& sizes)
      : source_(source),
        problem_(problem),
        sizes_(sizes),
        rows_(problem.targets.rows()),
        total_weight_(std::reduce(problem.row_weights.begin(), problem.row_weights.end())),
        target_means_(target_means(problem)),
        target_unit_(target_unit(problem)) {}

  RidgeFit fit(const Stage& stage) && {
    standardize(stage.part(0, 0.02));
    // Every other row of the sample is held out, and the rest make the preconditioner. One made of
    // held-out rows would damp the very directions that decide their scores.
    Mat<float> sample = gather_sample(stage.part(0.02, 0.04));
    const auto every_other = [&](Index first) {
      return In<float>(mapped(sample.data(), sample.rows() / 2, 2 * sample.cols())
                           .middleCols(first * sample.cols(), sample.cols()));
    };
    const In<float> held_out = every_other(0);
    const In<float> others = every_other(1);
    const Preconditioner preconditioner(stage.part(0.04, 0.15), others);

    const std::size_t targets = target_means_.size();
    fit_.linear.weights = Matrix(targets, sample.cols());
    fit_.linear.intercepts = target_means_;
    fit_.held_out_scores = Matrix(held_out.rows(), targets);
    const std::size_t groups = divide_up(targets, sizes_.group);
    for (std::size_t group = 0; group < groups; ++group) {
      std::vector<std::size_t> members;
      for (std::size_t k = group; k < targets; k += groups) members.push_back(k);
      solve_group(stage.part(0.15, 1).step(group, groups), held_out, preconditioner, members);
    }
    stage.report(1);
    return std::move(fit_);
  }

 private:
  double centered_target(std::size_t row, std::size_t k) const {
    return (problem_.targets(row, k) - target_means_[k]) / target_unit_;
  }

  void standardize(const Stage& stage) {
    ColumnMoments moments = source_.moments();
    const std::size_t columns = moments.means.size();
    if (moments.rows != rows_) reject("there are {} targets for {} series", rows_, moments.rows);
    standardization_ = settle_scales(std::move(moments), problem_, fit_.linear);
    if (!problem_.is_weighted()) return;

    // An intercept that is not penalized amounts to centering on the weighted mean.
    Mat<float> shares(rows_, 1);
    for (std::size_t i = 0; i < rows_; ++i) {
      shares(i, 0) = static_cast<float>(problem_.row_weights[i] / total_weight_);
    }
    Mat<float> mean(1, columns);
    source_.combine(stage, standardization_, shares, mean);
    for (std::size_t j = 0; j < columns; ++j) {
      standardization_.centers[j] += mean(0, j) * fit_.linear.scales[j];
    }
  }

  Mat<float> gather_sample(const Stage& stage) {
    std::vector<std::size_t> rows = choose_sample(problem_, 2 * sizes_.held_out);
    if (rows.size() < 2) reject("the iterative solver needs at least 2 series with a weight");
    rows.resize(rows.size() / 2 * 2);
    Mat<float> sample = large_matrix<float>(rows.size(), standardization_.centers.size());
    source_.gather(stage, standardization_, rows, sample);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const double weight = problem_.row_weights[rows[at]];
      const auto root = static_cast<float>(std::sqrt(weight));
      if (root != 1) sample.row(at) *= root;
      if (at % 2 != 0) continue;
      fit_.held_out_rows.push_back(rows[at]);
      held_out_share_ += weight / total_weight_;
      roots_.push_back(std::sqrt(weight));
    }
    return sample;
  }

  Mat<float> right_sides(const Stage& stage, std::span<const std::size_t> members) const {
    Mat<float> coefficients(rows_, members.size());
    for (std::size_t i = 0; i < rows_; ++i) {
      for (std::size_t m = 0; m < members.size(); ++m) {
        coefficients(i, m) =
            static_cast<float>(problem_.row_weights[i] * centered_target(i, members[m]));
      }
    }
    Mat<float> sides(members.size(), standardization_.centers.size());
    source_.combine(stage, standardization_, coefficients, sides);
    return sides;
  }

  void solve_group(const Stage& stage, const In<float>& held_out,
                   const Preconditioner& preconditioner, std::span<const std::size_t> members) {
    Mat<float> sides = right_sides(stage.part(0, 0.03), members);
    const auto pass = [&](const Stage& part, const In<float>& directions, Out<float> products) {
      source_.normal_product(part, standardization_, problem_.row_weights, directions, products);
    };
    NormalEquations equations{
        pass, sides, {held_out, Mat<double>(held_out.rows(), members.size())}, held_out_share_};
    for (Index at = 0; at < held_out.rows(); ++at) {
      for (std::size_t m = 0; m < members.size(); ++m) {
        equations.held_out.targets(at, m) =
            roots_[at] * centered_target(fit_.held_out_rows[at], members[m]);
      }
    }
    // The first group chooses alpha for all.
    LinearModel& linear = fit_.linear;
    if (linear.alpha > 0) equations.alpha = linear.alpha;
    const DavidsonResult result =
        solve_by_davidson(stage.part(0.03, 1), equations, preconditioner, sizes_.basis);

    linear.alpha = result.alpha;
    for (std::size_t m = 0; m < members.size(); ++m) {
      const std::size_t k = members[m];
      mapped(linear.weights).row(k) = target_unit_ * result.weights.row(m).cast<double>();
      recenter(linear, k, standardization_);
      for (Index at = 0; at < held_out.rows(); ++at) {
        fit_.held_out_scores(at, k) =
            target_means_[k] + target_unit_ * result.held_out_scores(at, m) / roots_[at];
      }
    }
  }

  FeatureSource& source_;
  const RidgeProblem& problem_;
  SolverSizes sizes_;
  std::size_t rows_;
  double total_weight_;
  std::vector<double> target_means_;
  double target_unit_;
  Standardization standardization_;
  std::vector<double> roots_;  ///< Of the weights of the held-out series.
  double held_out_share_ = 0;  ///< Of the weight of all series.
  RidgeFit fit_;
};

}  // namespace

SolverSizes SolverSizes::within(std::uint64_t bytes, std::size_t rows, std::size_t columns,
                                std::size_t targets) {
  SolverSizes sizes;
  for (const std::size_t divisor : {1, 2, 4, 8}) {
    sizes.held_out = std::clamp<std::size_t>(rows / 5, 1, 2048 / divisor);
    sizes.group = Pieces(targets, 32 / divisor).largest();
    sizes.basis = std::min(48 * sizes.group, 384 / divisor);
    if (sizes.bytes(rows, columns, targets) <= bytes) break;
  }
  return sizes;
}

std::uint64_t SolverSizes::bytes(std::size_t rows, std::size_t columns, std::size_t targets) const {
  const std::size_t alphas = ridge_alphas.size();
  const std::size_t floats = columns * (2 * held_out + 4 * basis + 7 * group) + rows * (group + 1);
  const std::size_t doubles = columns * (2 * targets + 8) + rows * (targets + 3) +
                              held_out * (basis + targets + alphas * group) +
                              (alphas + 2) * basis * (basis + group);
  return floats * sizeof(float) + doubles * sizeof(double) + gram_matrix_bytes(held_out);
}

RidgeFit fit_iterative_ridge(const Stage& stage, FeatureSource& source, const RidgeProblem& problem,
                             const SolverSizes& sizes) {
  return IterativeRidge(source, problem, sizes).fit(stage);
}

}  // namespace shapejit::ridge
