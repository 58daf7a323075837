#include "ridge/davidson.hpp"

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::ridge {
namespace {

/// The solver stops when two passes in a row lower the objective by less than this share of the
/// squared error that new series can expect.
constexpr double davidson_tolerance = 1e-3;
constexpr Index max_passes = 200;

using Solution = Subspace::Solution;

/// Two fits advance together and share their passes: a trial without the held-out series, which
/// chooses alpha, and the whole. Each has a subspace of its own. In a common one, the trial would
/// learn the held-out targets from the other's directions.
class Davidson {
 public:
  Davidson(const NormalEquations& equations, const Preconditioner& preconditioner, Index capacity)
      : equations_(equations),
        preconditioner_(preconditioner),
        targets_(equations.sides.rows()),
        trial_space_(capacity, equations.sides, equations.held_out),
        whole_space_(capacity, equations.sides,
                     {equations.held_out.features.topRows(0), Mat<double>(0, targets_)}),
        directions_(2 * targets_, equations.sides.cols()),
        products_(2 * targets_, equations.sides.cols()),
        settled_alpha_(equations.alpha) {}

  DavidsonResult run(Stage stage) && {
    solve(stage.part(0, 0));
    // Zero weights have the error that is the targets' own spread. A millionth is beyond float32.
    const double least_error = 1e-6 * trial_.held_out_error;
    Index calm_passes = 0;
    // The number of passes is not known, so each takes a fixed share of the progress that is left.
    for (Index pass = 0; calm_passes < 2; ++pass, stage = stage.part(0.1, 1)) {
      if (pass == max_passes) {
        warn(stage.options(), Warning::Kind::data,
             compose("ridge has not fully converged after {} passes over the features", pass));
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
    return {whole_.alpha, whole_space_.weights_of(stage.part(1, 1), whole_),
            std::move(trial_.held_out_scores)};
  }

 private:
  /// One pass. False if the residuals hold nothing new.
  bool expand(const Stage& stage) {
    const Stage before = stage.part(0, 0);
    trial_space_.write_residuals(before, trial_, directions_.topRows(targets_));
    whole_space_.write_residuals(before, whole_, directions_.middleRows(targets_, targets_));
    preconditioner_.apply(before, whole_.alpha * equations_.held_out_share, directions_);
    Out<float> for_trial = trial_space_.keep_new(before, directions_.topRows(targets_));
    Out<float> for_whole =
        whole_space_.keep_new(before, directions_.middleRows(targets_, targets_));
    const Index count = for_trial.rows() + for_whole.rows();
    if (count == 0) return false;

    // The pass takes both sets without a gap between them.
    Out<float> moved = directions_.middleRows(for_trial.rows(), for_whole.rows());
    for (Index i = 0; i < moved.rows(); ++i) moved.row(i) = for_whole.row(i);
    equations_.multiply(stage, directions_.topRows(count), products_.topRows(count));
    trial_space_.expand(stage.part(1, 1), for_trial, products_.topRows(for_trial.rows()));
    whole_space_.expand(stage.part(1, 1), moved,
                        products_.middleRows(for_trial.rows(), moved.rows()));
    return true;
  }

  double best_alpha(const Stage& stage) const {
    std::vector<double> errors(ridge_alphas.size(), std::numeric_limits<double>::infinity());
    stage.for_each(errors.size(), [&](Index a, unsigned) {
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
  Index targets_;
  Subspace trial_space_;
  Subspace whole_space_;
  Solution trial_;
  Solution whole_;
  Mat<float> directions_;
  Mat<float> products_;
  std::optional<double> settled_alpha_;
};

}  // namespace

DavidsonResult solve_by_davidson(const Stage& stage, const NormalEquations& equations,
                                 const Preconditioner& preconditioner, Index capacity) {
  return Davidson(equations, preconditioner, capacity).run(stage);
}

}  // namespace shapejit::ridge
