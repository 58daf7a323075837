#include "prune/steadying.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "base/bounded.hpp"
#include "linalg/factorizations.hpp"
#include "linalg/multiply.hpp"
#include "model/probabilities.hpp"

namespace shapejit::prune {
namespace {

struct Penalty {
  double for_each_row;
  std::size_t least_columns;  ///< Fewer have no others to share their weight with.
};
/// Descending.
constexpr std::array<Penalty, 3> strong_penalties{{{0.6, 200}, {0.2, 66}, {0.07, 24}}};
/// With more, the weights are small anyway.
constexpr std::size_t most_steadied_columns = 1000;

/// A ridge on few columns, whose inputs are those of a fit.
class SmallRidge {
 public:
  struct Solution {
    linalg::Mat<double> weights;  ///< Of the standardized inputs, with a row for each output.
    Matrix held_out;
  };

  SmallRidge(const Matrix& features, const Matrix& targets, const ridge::RidgeFit& fit)
      : targets_(targets),
        inputs_(features.rows(), features.columns()),
        gram_(features.columns(), features.columns()),
        sides_(targets.columns(), features.columns()),
        input_means_(features.columns()),
        factors_(features.columns()),
        target_means_(ridge::target_means(targets, std::vector<double>(targets.rows(), 1))) {
    const LinearModel& linear = fit.linear;
    const Bound<double> bound(linear.bound);
    for (linalg::Index j = 0; j < inputs_.cols(); ++j) {
      for (linalg::Index i = 0; i < inputs_.rows(); ++i)
        inputs_(i, j) = bound((features(i, j) - linear.means[j]) / linear.scales[j]);
      input_means_[j] = inputs_.col(j).mean();
      // The fit has found which columns are constant but for rounding.
      factors_[j] = linear.weights(0, j) != 0 && fit.deviations[j] > 0 ? 1 / fit.deviations[j] : 0;
      inputs_.col(j) = (inputs_.col(j).array() - input_means_[j]) * factors_[j];
    }
    linalg::multiply(inputs_.transpose(), inputs_, gram_);
    linalg::multiply(linalg::mapped(targets).transpose(), inputs_, sides_);
  }

  std::optional<Solution> solve(const Stage& stage, double alpha) const {
    linalg::Mat<double> root = gram_;
    root.diagonal().array() += alpha;
    if (!linalg::invert_factor(stage, root)) return std::nullopt;
    for (linalg::Index j = 0; j < root.rows(); ++j) root.row(j).tail(root.cols() - j - 1).setZero();
    linalg::Mat<double> white(inputs_.rows(), inputs_.cols());
    linalg::Mat<double> half(sides_.rows(), sides_.cols());
    linalg::Mat<double> scores(inputs_.rows(), sides_.rows());
    Solution solution{half, Matrix(targets_.rows(), targets_.columns())};
    linalg::multiply(inputs_, root.transpose(), white);
    linalg::multiply(sides_, root.transpose(), half);
    linalg::multiply(half, root, solution.weights);
    linalg::multiply(white, half.transpose(), scores);
    for (linalg::Index i = 0; i < scores.rows(); ++i) {
      const double leverage = white.row(i).squaredNorm() + 1 / static_cast<double>(scores.rows());
      for (linalg::Index k = 0; k < scores.cols(); ++k) {
        const double error = targets_(i, k) - target_means_[k] - scores(i, k);
        solution.held_out(i, k) = targets_(i, k) - error / std::max(1 - leverage, 1e-9);
      }
    }
    return solution;
  }

  void write(Solution solution, ridge::RidgeFit& fit) const {
    fit.linear.intercepts = target_means_;
    for (linalg::Index k = 0; k < sides_.rows(); ++k) {
      for (linalg::Index j = 0; j < sides_.cols(); ++j) {
        fit.linear.weights(k, j) = solution.weights(k, j) * factors_[j];
        fit.linear.intercepts[k] -= fit.linear.weights(k, j) * input_means_[j];
      }
    }
    fit.held_out_scores = std::move(solution.held_out);
    fit.held_out_rows.resize(targets_.rows());
    std::iota(fit.held_out_rows.begin(), fit.held_out_rows.end(), 0U);
    fit.held_out_counts.assign(targets_.rows(), 1);
  }

 private:
  const Matrix& targets_;
  linalg::Mat<double> inputs_;
  linalg::Mat<double> gram_;
  linalg::Mat<double> sides_;
  std::vector<double> input_means_;
  std::vector<double> factors_;
  std::vector<double> target_means_;
};

}  // namespace

void steady(const Stage& stage, const Matrix& features, const Matrix& targets,
            std::span<const std::uint32_t> classes, ridge::RidgeFit& fit) {
  if (features.columns() > most_steadied_columns) return;
  const SmallRidge small(features, targets, fit);
  const auto count_right = [&](const SmallRidge::Solution& solution) {
    const auto predicted = model::best_classes(model::class_scores(solution.held_out));
    return std::inner_product(classes.begin(), classes.end(), predicted.begin(), 0.0, std::plus(),
                              std::equal_to());
  };
  const auto usual = small.solve(stage, fit.linear.alpha);
  // So few are lost or won by chance.
  const double enough =
      usual ? count_right(*usual) - 0.005 * static_cast<double>(classes.size()) : 0;
  for (const auto [penalty, least_columns] : strong_penalties) {
    const double alpha = penalty * static_cast<double>(features.rows());
    if (alpha <= fit.linear.alpha) return;
    if (features.columns() < least_columns) continue;
    if (auto solution = small.solve(stage, alpha); solution && count_right(*solution) >= enough) {
      fit.linear.alpha = alpha;
      return small.write(std::move(*solution), fit);
    }
  }
}

}  // namespace shapejit::prune
