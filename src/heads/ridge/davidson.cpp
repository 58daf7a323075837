#include "ridge/davidson.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "base/fail.hpp"
#include "ridge/alpha_search.hpp"

namespace shapejit::ridge {
namespace {

/// The solver stops when further passes would lower the objective by less than this share of the
/// squared error that new series can expect.
constexpr double davidson_tolerance = 1e-3;

using Solution = Subspace::Solution;

/// The fits advance together and share their passes. Each has a subspace of its own. In a common
/// one, a trial would learn its held-out targets from the others' directions.
class Davidson {
 public:
  explicit Davidson(const DavidsonProblem& problem)
      : problem_(problem),
        targets_(problem.fits[0].sides.rows() - (problem.sides_sum_to_zero ? 1 : 0)),
        columns_(problem.fits[0].sides.cols()),
        settled_alpha_(problem.alpha) {
    spaces_.reserve(problem.fits.size());
    Index most_held_out = 0;
    for (const NormalEquations& fit : problem.fits) {
      spaces_.emplace_back(problem.capacity, fit.sides, fit.held_out);
      most_held_out = std::max(most_held_out, fit.held_out.rows());
    }
    measured_.resize(problem.fits.size() * targets_, 2 * columns_ + most_held_out);
  }

  DavidsonResult run(Stage stage) && {
    solve(stage.part(0, 0));
    // Zero weights have the error that is the targets' own spread. A millionth is beyond float32.
    const double least_error = 1e-6 * held_out_error();
    double gain = INFINITY;
    // The number of passes is not known, so each takes a fixed share of the progress that is left.
    for (std::size_t pass = 0;; ++pass, stage = stage.part(0.1, 1)) {
      if (pass == problem_.most_passes) throw NotConverged::after(pass);
      if (!expand(stage.part(0, 0.1))) break;
      const Stage after = stage.part(0.1, 0.1);
      const auto improved = spaces_.back().solve(alpha());
      const std::vector<Solution> earlier = solutions_;
      solve(after);

      const double error = (held_out_error() + least_error) / problem_.held_out_share;
      const double earlier_gain =
          std::exchange(gain, improved ? (improved->gain - earlier.back().gain) / error : INFINITY);
      // The gains of the passes to come fall about as the last two did.
      const double fall = gain / earlier_gain;
      if (earlier_gain <= davidson_tolerance && gain <= davidson_tolerance) break;
      if (earlier_gain < 30 * davidson_tolerance && fall < 0.6 &&
          gain * fall / (1 - fall) <= davidson_tolerance / 2)
        break;
      if (std::ranges::any_of(spaces_, &Subspace::is_full)) {
        for (std::size_t f = 0; f < spaces_.size(); ++f)
          spaces_[f].shrink_to(after, solutions_[f], earlier[f]);
        // What was dropped knew about the other alphas.
        settled_alpha_ = alpha();
        solve(after);
      }
    }
    DavidsonResult result{alpha(), spaces_.back().weights_of(stage.part(1, 1), solutions_.back())};
    solutions_.pop_back();
    for (Solution& trial : solutions_)
      result.held_out_scores.push_back(std::move(trial.held_out_scores));
    return result;
  }

 private:
  double alpha() const { return solutions_[0].alpha; }

  double held_out_error() const {
    double error = 0;
    for (const Solution& solution : solutions_) error += solution.held_out_error;
    return error;
  }

  /// With no more threads than fits, each takes a fit: their products are too small to share.
  void for_each_fit(const Stage& stage,
                    const std::function<void(const Stage&, std::size_t)>& step) const {
    if (stage.threads() > spaces_.size()) {
      for (std::size_t f = 0; f < spaces_.size(); ++f) step(stage, f);
      return;
    }
    const RunOptions alone{.threads = 1};
    stage.sized_for(100 * static_cast<double>(measured_.size()))
        .for_each(spaces_.size(), [&](std::size_t f, unsigned) { step({alone, ""}, f); });
  }

  /// One pass. False if the residuals hold nothing new.
  bool expand(const Stage& stage) {
    const Stage before = stage.part(0, 0);
    Out<float> directions = measured_.leftCols(columns_);
    const auto directions_of = [&](std::size_t f) {
      return directions.middleRows(f * targets_, targets_);
    };
    for_each_fit(before, [&](const Stage& own, std::size_t f) {
      spaces_[f].write_residuals(own, solutions_[f], directions_of(f));
    });
    for (std::size_t f = 0, first = 0; f < spaces_.size(); ++f) {
      const auto& preconditioner = problem_.fits[f].preconditioner;
      if (f + 1 < spaces_.size() && problem_.fits[f + 1].preconditioner == preconditioner) continue;
      preconditioner->apply(before, alpha(),
                            directions.middleRows(first * targets_, (f + 1 - first) * targets_));
      first = f + 1;
    }
    std::vector<Index> fresh(spaces_.size());
    for_each_fit(before, [&](const Stage& own, std::size_t f) {
      fresh[f] = spaces_[f].keep_new(own, directions_of(f));
    });
    // The pass takes the directions without gaps between them.
    std::vector<std::size_t> fits;
    for (std::size_t f = 0; f < spaces_.size(); ++f) {
      for (Index i = 0; i < fresh[f]; ++i, fits.push_back(f))
        directions.row(std::ssize(fits)) = directions_of(f).row(i);
    }
    if (fits.empty()) return false;
    problem_.measure(stage, fits, measured_.topRows(fits.size()));
    std::atomic<bool> has_grown = false;
    for_each_fit(stage.part(1, 1), [&](const Stage& own, std::size_t f) {
      const Index first = std::ranges::lower_bound(fits, f) - fits.begin();
      if (spaces_[f].expand(own, measured_.middleRows(first, fresh[f]))) has_grown = true;
    });
    return has_grown;
  }

  double best_alpha(const Stage& stage) const {
    return search_alpha(problem_.alpha_unit, many_rungs, [&](std::span<const double> alphas) {
      std::vector<double> errors(alphas.size());
      stage.for_each(errors.size(), [&](Index a, unsigned) {
        for (std::size_t f = 0; f + 1 < spaces_.size(); ++f) {
          const auto trial = spaces_[f].solve(alphas[a]);
          errors[a] += trial ? trial->held_out_error : INFINITY;
        }
      });
      return errors;
    });
  }

  /// Solves every fit, with a larger alpha where rounding rules out the best.
  void solve(const Stage& stage) {
    double wanted = settled_alpha_ ? *settled_alpha_ : best_alpha(stage);
    while (std::isfinite(wanted)) {
      solutions_.clear();
      for (const Subspace& space : spaces_) {
        if (auto solution = space.solve(wanted)) solutions_.push_back(std::move(*solution));
      }
      if (solutions_.size() == spaces_.size()) return;
      wanted *= 8;
    }
    throw NotConverged("the iterative ridge solver has no solution for any alpha");
  }

  const DavidsonProblem& problem_;
  Index targets_;  ///< Those with directions.
  Index columns_;
  std::vector<Subspace> spaces_;
  std::vector<Solution> solutions_;
  Mat<float> measured_;
  std::optional<double> settled_alpha_;
};

}  // namespace

NotConverged NotConverged::after(std::size_t passes) {
  return NotConverged(fmt::format(
      "the iterative ridge solver has not converged after {} passes over the features; allow "
      "more memory, or use fewer shapelets or the exact solver",
      passes));
}

DavidsonResult solve_by_davidson(const Stage& stage, const DavidsonProblem& problem) {
  return Davidson(problem).run(stage);
}

}  // namespace shapejit::ridge
