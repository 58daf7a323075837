#pragma once

#include "base/round_up.hpp"
#include "block/method.hpp"
#include "model/feature_sample.hpp"
#include "model/held_out_scores.hpp"
#include "model/parts.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::model {

/// The steps of a fit around the solver, wherever the series and features are held.
class FitSteps {
 public:
  struct Solution {
    ridge::RidgeFit fit;
    std::optional<Typicality> typicality = {};    ///< Only the first member's is used.
    std::shared_ptr<forest::Forest> forest = {};  ///< In place of the fit's linear model.
  };
  /// The training series that this process has: those with the indices `rows`, or else all.
  struct AtHand {
    SeriesBatch series;
    std::span<const std::size_t> rows = {};
    std::uint64_t other_bytes = 0;  ///< That the other members take.
  };
  using Solve = std::function<Solution(const Engine&, std::size_t member, ridge::RidgeProblem&)>;

  /// Throws InputError for answers that are bad, or are not one for each series.
  FitSteps(Answers answers, Recipe recipe, std::size_t series_count);

  /// As sampling must get them. May be empty.
  std::span<const std::uint32_t> classes() const { return answers_.labels.classes; }
  Solver solver() const;
  /// Settles which series are held out together, given the traces of all.
  void relate(const RunOptions& run, std::span<const std::uint8_t> traces);
  /// A model without heads, whose blocks come from these series. It tames them as the model will.
  /// They are those with the indices `rows`, or else all.
  Parts draft(const Engine& engine, const Schema& schema, series::Conformed& conformed,
              std::span<const std::size_t> rows = {});
  /// Gives each member of a draft a head, unless the task is to transform.
  AnyModel finish(const Engine& engine, Parts parts, const Solve& solve, AtHand at_hand);
  /// A bound on the memory of the members of a draft, but for the head of this one.
  std::uint64_t bytes_beside(const Parts& parts, std::size_t member) const;
  const ridge::RidgeProblem& problem() const { return problem_; }
  /// Of a finished classifier that tunes costs or is updatable, in the caller's order of classes.
  const HeldOutScores& held_out() const { return held_out_; }

 private:
  // These three are in fit_service.cpp.
  static void check_service(const Answers& answers);
  std::shared_ptr<const Typicality> in_given_order(std::optional<Typicality> typicality) const;
  /// Those that were given, or else those that are tuned on the fits' held-out scores.
  AnyModel with_costs(const AnyModel& model, std::span<const ridge::RidgeFit> fits);

  // These two are in fit_stack.cpp.
  /// Trees, which hold out what the first member's fit did.
  Solution grow(const Engine& engine, const FeatureSet& set, const AtHand& at_hand,
                const ridge::RidgeFit& first) const;
  /// Gives the members their weights and corrects their heads. It drops those that get no weight.
  void stack(Parts& parts, std::vector<Head>& heads, std::vector<ridge::RidgeFit>& fits) const;

  Head head_of(Solution& solution) const;
  /// How much a held-out series counts for the temperature.
  double weight_of(const ridge::RidgeFit& fit, std::size_t at) const;
  /// From the held-out votes of the members.
  double vote_temperature(std::span<const Member> members,
                          std::span<const ridge::RidgeFit> fits) const;
  /// Back to the caller's order of the classes.
  void unsort(LinearModel& linear) const;
  /// As the model keeps it: in that order, and perhaps rounded.
  std::shared_ptr<const Head> final_head(Head head) const;

  Answers answers_;  ///< Its classes and weights are sorted, but not its names.
  Recipe recipe_;
  std::vector<std::uint32_t> order_;       ///< The caller's index of each class, if any differs.
  std::vector<detail::Learner> learners_;  ///< Of the members of the draft.
  ridge::RidgeProblem problem_;
  HeldOutScores held_out_;
};

/// `write` takes a pointer to features of either type.
ridge::Producer producer_of(const FeatureSet& set, const auto& write) {
  return set.fits_floats() ? ridge::Producer{write, write} : ridge::Producer{write};
}

/// It also shows the features to `sample`, unless that is null.
inline ridge::Producer producer_for(const Engine& engine, const FeatureSet& set, SeriesBatch series,
                                    FeatureSample* sample) {
  return producer_of(set, [&engine, &set, series, sample](
                              const Stage& stage, std::span<const std::size_t> rows, auto* out) {
    set.compute(engine, stage, series, rows, {out, set.columns()});
    if (sample == nullptr) return;
    const Pieces runs(rows.size(), 8);
    stage.part(1, 1).for_each(runs.count(), [&](std::size_t run, unsigned) {
      for (std::size_t i = runs.first(run); i < runs.first(run + 1); ++i)
        sample->add(rows[i], out + i * set.columns());
    });
  });
}

}  // namespace shapejit::model
