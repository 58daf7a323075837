#include "model/davidson.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "model/ridge.hpp"

namespace shapejit::model {
namespace {

/// The solver stops when two passes in a row lower the objective by less than this share of the
/// squared error that new series can expect.
constexpr double davidson_tolerance = 1e-3;
constexpr std::size_t max_passes = 200;

using Solution = Subspace::Solution;

/// Two fits advance together and share their passes: a trial without the held-out series, which
/// chooses alpha, and the whole. Each has a subspace of its own. In a common one, the trial would
/// learn the held-out targets from the other's directions.
class Davidson {
 public:
  Davidson(const NormalEquations& equations, const Preconditioner& preconditioner,
           std::size_t capacity)
      : equations_(equations),
        preconditioner_(preconditioner),
        targets_(equations.sides.rows),
        trial_space_(capacity, equations.sides, equations.held_out),
        whole_space_(capacity, equations.sides,
                     {equations.held_out.features.row_range(0, 0), Matrix(0, targets_)}),
        directions_(2 * targets_, equations.sides.columns),
        products_(2 * targets_, equations.sides.columns),
        settled_alpha_(equations.alpha) {}

  DavidsonResult run(Stage stage) && {
    solve(stage.part(0, 0));
    // Zero weights have the error that is the targets' own spread. A millionth is beyond float32.
    const double least_error = 1e-6 * trial_.held_out_error;
    std::size_t calm_passes = 0;
    // The number of passes is not known, so each takes a fixed share of the progress that is left.
    for (std::size_t pass = 0; calm_passes < 2; ++pass, stage = stage.part(0.1, 1)) {
      if (pass == max_passes) {
        warn(stage.options(), Warning::Kind::data,
             fmt::format("ridge has not fully converged after {} passes over the features", pass));
        break;
      }
      if (!expand(stage.part(0, 0.1))) break;
      const Stage after = stage.part(0.1, 0.1);
      const auto improved = whole_space_.solve(whole_.alpha);
      const Solution earlier_trial = trial_;
      const Solution earlier_whole = whole_;
      solve(after);

      const double error = (trial_.held_out_error + least_error) / equations_.held_out_share;
      const bool calm =
          !improved || improved->gain - earlier_whole.gain <= davidson_tolerance * error;
      calm_passes = calm ? calm_passes + 1 : 0;
      if (trial_space_.is_full() || whole_space_.is_full()) {
        trial_space_.shrink_to(after, trial_, earlier_trial);
        whole_space_.shrink_to(after, whole_, earlier_whole);
        // What was dropped knew about the other alphas.
        settled_alpha_ = trial_.alpha;
        solve(after);
      }
    }
    whole_space_.write_weights(stage.part(1, 1), whole_, products_.row_range(0, targets_));
    products_.rows = targets_;
    return {whole_.alpha, std::move(products_), std::move(trial_.held_out_scores)};
  }

 private:
  /// One pass. False if the residuals hold nothing new.
  bool expand(const Stage& stage) {
    const Stage before = stage.part(0, 0);
    trial_space_.write_residuals(before, trial_, directions_.row_range(0, targets_));
    whole_space_.write_residuals(before, whole_, directions_.row_range(targets_, targets_));
    preconditioner_.apply(before, whole_.alpha * equations_.held_out_share, directions_);
    const Dense<float> for_trial =
        trial_space_.keep_new(before, directions_.row_range(0, targets_));
    const Dense<float> for_whole =
        whole_space_.keep_new(before, directions_.row_range(targets_, targets_));
    const std::size_t count = for_trial.rows + for_whole.rows;
    if (count == 0) return false;

    // The pass takes both sets without a gap between them.
    const Dense<float> moved = directions_.row_range(for_trial.rows, for_whole.rows);
    if (moved.data != for_whole.data) copy_values(for_whole, moved);
    equations_.multiply(stage, directions_.row_range(0, count), products_.row_range(0, count));
    trial_space_.expand(stage.part(1, 1), for_trial, products_.row_range(0, for_trial.rows));
    whole_space_.expand(stage.part(1, 1), moved, products_.row_range(for_trial.rows, moved.rows));
    return true;
  }

  double best_alpha(const Stage& stage) const {
    std::vector<double> errors(ridge_alphas.size(), std::numeric_limits<double>::infinity());
    stage.for_each(errors.size(), [&](std::size_t a, unsigned) {
      if (const auto trial = trial_space_.solve(ridge_alphas[a])) errors[a] = trial->held_out_error;
    });
    return ridge_alphas[std::ranges::min_element(errors) - errors.begin()];
  }

  /// Solves both fits, with a larger alpha where rounding rules out the best.
  void solve(const Stage& stage) {
    const double wanted = settled_alpha_ ? *settled_alpha_ : best_alpha(stage);
    for (const double alpha : ridge_alphas) {
      if (alpha < wanted) continue;
      auto trial = trial_space_.solve(alpha);
      auto whole = whole_space_.solve(alpha);
      if (!trial || !whole) continue;
      trial_ = std::move(*trial);
      whole_ = std::move(*whole);
      return;
    }
    reject("ridge cannot be solved with weights this large; scale the weights down");
  }

  const NormalEquations& equations_;
  const Preconditioner& preconditioner_;
  std::size_t targets_;
  Subspace trial_space_;
  Subspace whole_space_;
  Solution trial_;
  Solution whole_;
  DenseBuffer<float> directions_;
  DenseBuffer<float> products_;
  std::optional<double> settled_alpha_;
};

}  // namespace

DavidsonResult solve_by_davidson(const Stage& stage, const NormalEquations& equations,
                                 const Preconditioner& preconditioner, std::size_t capacity) {
  return Davidson(equations, preconditioner, capacity).run(stage);
}

}  // namespace shapejit::model
