// The steps of a fit that only a stack has: its trees, and its weights.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "forest/fit_forest.hpp"
#include "model/fit_steps.hpp"
#include "model/probabilities.hpp"
#include "model/stacking.hpp"
#include "ridge/wild_targets.hpp"

namespace shapejit::model {
namespace {

std::size_t place_among(std::span<const std::size_t> rows, std::size_t row) {
  return std::ranges::lower_bound(rows, row) - rows.begin();
}

/// A target is wild only as far as every member found it so.
Matrix least_tamed(const Matrix& given, std::span<const ridge::RidgeFit> fits,
                   std::span<const std::size_t> rows) {
  Matrix targets(rows.size(), given.columns());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    for (std::size_t k = 0; k < given.columns(); ++k) {
      const auto nearest = std::ranges::min_element(fits, {}, [&](const ridge::RidgeFit& fit) {
        return std::abs(fit.tamed_targets(rows[at], k) - given(rows[at], k));
      });
      targets(at, k) = nearest->tamed_targets(rows[at], k);
    }
  }
  return targets;
}

void correct(std::span<const double> gains, std::span<const double> offsets, Head& head,
             ridge::RidgeFit& fit) {
  for (std::size_t k = 0; k < gains.size(); ++k) {
    const auto correct_one = [&](double& score) { score = gains[k] * score + offsets[k]; };
    for (std::size_t i = 0; i < fit.held_out_scores.rows(); ++i)
      correct_one(fit.held_out_scores(i, k));
    if (head.forest) {
      head.forest->gains[k] = gains[k];
      head.forest->offsets[k] = offsets[k];
      continue;
    }
    correct_one(head.linear.intercepts[k]);
    for (double& weight : head.linear.weights.row(k)) weight *= gains[k];
  }
}

}  // namespace

FitSteps::Solution FitSteps::grow(const Engine& engine, const FeatureSet& set,
                                  const AtHand& at_hand, const ridge::RidgeFit& first) const {
  const RunOptions& run = engine.run_options();
  const bool classifies = answers_.task == Task::classify;
  std::size_t facts = 0;
  for (const auto& [view, block] : set.blocks())
    facts = block->states_facts() ? facts + block->columns() : 0;
  const forest::Writer write = [&](const Stage& stage, std::span<const std::size_t> rows,
                                   float* features) {
    std::vector<std::size_t> own(rows.begin(), rows.end());
    for (std::size_t& row : own) row = at_hand.rows.empty() ? row : place_among(at_hand.rows, row);
    set.compute(engine, stage, at_hand.series, own, {features, set.columns()});
  };
  MemoryBudget budget(run, at_hand.series);
  budget.set_aside(at_hand.other_bytes);
  Solution solution;
  const auto attempt = [&](const Stage& stage, Matrix targets) {
    // A wild target makes the scores of its neighbours wild too. So the trees pull no target
    // further than the first member did.
    for (std::size_t at = 0; !classifies && at < targets.values().size(); ++at) {
      const auto [low, high] =
          std::minmax(problem_.targets.values()[at], first.tamed_targets.values()[at]);
      targets.values()[at] = std::clamp(targets.values()[at], low, high);
    }
    forest::ForestFit grown =
        forest::fit_forest(stage, budget, set.columns(),
                           {.classes = classifies ? classes() : std::span<const std::uint32_t>(),
                            .class_count = classifies ? answers_.labels.names.size() : 0,
                            .targets = targets,
                            .weights = problem_.row_weights,
                            .hold_outs = problem_.hold_outs,
                            .at_hand = at_hand.rows,
                            .wanted = first.held_out_rows,
                            .facts = facts,
                            .seed = recipe_.seed()},
                           write);
    solution.forest = std::make_shared<forest::Forest>(std::move(grown.forest));
    ridge::Attempt own{{{}, std::move(grown.held_out_rows), std::move(grown.held_out_scores)}};
    if (classifies) return own;
    own.scores = Matrix(targets.rows(), targets.columns());
    std::ranges::fill(own.scores.values(), NAN);
    for (std::size_t at = 0; const std::size_t row : own.fit.held_out_rows)
      std::ranges::copy(own.fit.held_out_scores.row(at++), own.scores.row(row).begin());
    return own;
  };
  const Stage stage(run, "forest");
  ridge::RidgeFit& fit = solution.fit;
  if (classifies || std::ranges::equal(first.tamed_targets.values(), problem_.targets.values())) {
    fit = attempt(stage, first.tamed_targets).fit;
    fit.tamed_targets = first.tamed_targets;
  } else {
    fit = ridge::fit_despite_wild_targets(stage, problem_, ridge::TrainingRows(problem_), attempt);
  }
  for (const std::size_t row : fit.held_out_rows) {
    fit.held_out_counts.push_back(
        first.held_out_rows.empty() ? 1
                                    : first.held_out_counts[place_among(first.held_out_rows, row)]);
  }
  return solution;
}

void FitSteps::stack(Parts& parts, std::vector<Head>& heads,
                     std::vector<ridge::RidgeFit>& fits) const {
  Solution whole;
  std::vector<std::size_t>& rows = whole.fit.held_out_rows;
  Trials trials;
  for (const std::size_t at : held_out_by_all(fits)) {
    rows.push_back(fits[0].held_out_rows[at]);
    whole.fit.held_out_counts.push_back(fits[0].held_out_counts[at]);
    trials.weights.push_back(weight_of(fits[0], at));
  }
  const double total = std::accumulate(trials.weights.begin(), trials.weights.end(), 0.0);
  for (double& weight : trials.weights)
    weight = weight / total * problem_.hold_outs.distinct_share * static_cast<double>(rows.size());

  const bool classifies = answers_.task == Task::classify;
  std::vector<double> temperatures;
  for (std::size_t m = 0; m < fits.size(); ++m) {
    Matrix scores = scores_at(fits[m], rows);
    trials.scores.push_back(classifies ? class_scores(std::move(scores)) : std::move(scores));
    trials.priors.push_back(parts.members[m].weight);
    temperatures.push_back(heads[m].temperature);
  }
  std::vector<std::uint32_t> truth;
  for (std::size_t at = 0; classifies && at < rows.size(); ++at)
    truth.push_back(classes()[rows[at]]);
  const std::vector<double> weights =
      classifies ? weights_for_classes(trials, temperatures, truth)
                 : weights_for_targets(trials, least_tamed(problem_.targets, fits, rows));

  // The accuracy and the temperature are from before the corrections, which would flatter them.
  whole.fit.held_out_scores = Matrix(rows.size(), trials.scores[0].columns());
  for (std::size_t m = 0; m < fits.size(); ++m) {
    add_weighted(trials.scores[m], weights[m], whole.fit.held_out_scores);
    parts.members[m].weight = weights[m];
  }
  const Head head = head_of(whole);
  parts.vote_temperature = head.temperature;
  parts.held_out_accuracy = head.held_out_accuracy;
  // From a few people or recordings they would learn what is peculiar to those.
  const double independent =
      problem_.hold_outs.independent_share * static_cast<double>(classes().size());
  if (classifies && !rows.empty() && independent > 9.5) {
    const auto [gains, offsets] =
        corrections_for(trials, temperatures, truth, weights, head.temperature);
    for (std::size_t m = 0; m < fits.size(); ++m) correct(gains.row(m), offsets, heads[m], fits[m]);
  }
  // Typicality and pruning need the first member, whatever its weight.
  for (auto m = std::ssize(fits) - 1; m > 0; --m) {
    if (weights[m] > 0) continue;
    parts.members.erase(parts.members.begin() + m);
    heads.erase(heads.begin() + m);
    fits.erase(fits.begin() + m);
  }
}

}  // namespace shapejit::model
