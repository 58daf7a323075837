#include "ridge/trials.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "base/fail.hpp"
#include "base/random.hpp"

namespace shapejit::ridge {
namespace {

constexpr std::size_t most_trials = 5;
/// So many independent series tell an accuracy to about 0.02.
constexpr double enough_held_out = 400;

/// Kish's effective number.
double independent_series(const RidgeProblem& problem) {
  const double greatest = std::ranges::max(problem.row_weights);
  double sum = 0;
  double squares = 0;
  for (const double weight : problem.row_weights) {
    sum += weight / greatest;
    squares += weight / greatest * (weight / greatest);
  }
  return sum * sum / squares * problem.hold_outs.independent_share;
}

/// Puts the items in the order of their targets, and at random among equals. Every so many of them
/// are then spread evenly over the classes or the range of the target.
template <class Item, class RowOf>
void sort_by_target(std::vector<Item>& items, const Matrix& targets, const RowOf& row_of) {
  Random(0).sample_to_front(std::span(items), items.size());
  std::ranges::stable_sort(items, [&](const Item& a, const Item& b) {
    return std::ranges::lexicographical_compare(targets.row(row_of(a)), targets.row(row_of(b)));
  });
}

/// For each series, how many it stands for in a systematic sample of `rows`, or 0.
std::vector<double> draw_by_weight(std::vector<std::size_t> rows, const Matrix& targets,
                                   std::span<const double> weights, std::size_t wanted) {
  // Series that weigh more than the stride are certain, and the others share the remaining places.
  std::vector<double> ascending(rows.size());
  std::ranges::transform(rows, ascending.begin(), [&](std::size_t i) { return weights[i]; });
  std::ranges::sort(ascending);
  std::vector<double> sums(rows.size());
  std::partial_sum(ascending.begin(), ascending.end(), sums.begin());
  double stride = 0;
  for (std::size_t end = rows.size(), places = wanted; end > places && places > 0;
       --end, --places) {
    stride = sums[end - 1] / static_cast<double>(places);
    if (ascending[end - 1] <= stride) break;
  }

  sort_by_target(rows, targets, std::identity());
  std::vector<double> counts(weights.size());
  double due = 0.5;
  for (const std::size_t i : rows) {
    const double chance = weights[i] >= stride ? 1 : weights[i] / stride;
    due += chance;
    if (due < 1) continue;
    due -= 1;
    counts[i] = 1 / chance;
  }
  return counts;
}

RowSample sample_where(std::span<const double> counts, const auto& is_wanted) {
  RowSample sample;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0 || !is_wanted(i)) continue;
    sample.rows.push_back(i);
    sample.counts.push_back(counts[i]);
  }
  return sample;
}

/// What is held out together.
struct Together {
  std::span<const std::size_t> rows;
  std::size_t scored;
};

/// The class of a series, or for regression something like it.
std::size_t stratum_of(std::span<const double> targets) {
  if (targets.size() == 1) return targets[0] > 0 ? 1 : 0;
  return std::ranges::max_element(targets) - targets.begin();
}

/// Small units are dealt in turn. Each large one, the largest first, goes to the fold that has the
/// least of its classes so far.
std::vector<std::vector<Together>> deal(std::vector<Together> units, const Matrix& targets,
                                        std::size_t count) {
  sort_by_target(units, targets, [](const Together& unit) { return unit.rows[0]; });
  const auto large = std::ranges::stable_partition(units, [&](const Together& unit) {
    return unit.scored == 1 || unit.scored * 20 * count < targets.rows();
  });
  std::vector<std::vector<Together>> folds(count);
  for (auto unit = units.begin(); unit != large.begin(); ++unit)
    folds[(unit - units.begin()) % count].push_back(*unit);

  std::ranges::stable_sort(large, std::greater(), &Together::scored);
  std::vector<double> totals(targets.columns() + 1);
  for (std::size_t i = 0; i < targets.rows(); ++i) ++totals[stratum_of(targets.row(i))];
  Matrix shares(count, totals.size());
  for (const Together& unit : large) {
    std::map<std::size_t, double> own;
    for (const std::size_t i : unit.rows.first(unit.scored)) {
      const std::size_t k = stratum_of(targets.row(i));
      own[k] += 1 / totals[k];
    }
    std::vector<std::pair<double, std::size_t>> loads(count);
    for (std::size_t f = 0; f < count; ++f) {
      for (const auto& [k, share] : own) loads[f].first += share * shares(f, k);
      loads[f].second = folds[f].size();
    }
    const std::size_t best = std::ranges::min_element(loads) - loads.begin();
    for (const auto& [k, share] : own) shares(best, k) += share;
    folds[best].push_back(unit);
  }
  return folds;
}

}  // namespace

RowSample draw_rows(const Matrix& targets, std::span<const double> weights, std::size_t wanted) {
  std::vector<std::size_t> rows;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) rows.push_back(i);
  }
  return sample_where(draw_by_weight(std::move(rows), targets, weights, wanted),
                      [](std::size_t) { return true; });
}

std::size_t trial_count(const RidgeProblem& problem) {
  const double wanted = std::ceil(enough_held_out * most_trials / independent_series(problem));
  return static_cast<std::size_t>(std::clamp<double>(wanted, 1, most_trials));
}

Trials plan_trials(const RidgeProblem& problem, const TrainingRows& rows, std::size_t count,
                   std::size_t most_scored, std::size_t sample_size) {
  std::vector<Together> units;
  units.reserve(rows.alone.size() + rows.sets.size());
  for (const std::size_t& i : rows.alone) units.push_back({{&i, 1}, 1});
  for (const HoldOut& set : rows.sets) units.push_back({set.rows, set.scored});
  const std::size_t folds =
      std::max(most_trials, static_cast<std::size_t>(independent_series(problem)) / most_scored);

  const std::size_t size = rows.weights.size();
  Trials trials{std::vector<std::uint8_t>(size)};
  std::vector<std::uint8_t> trial_of(size);
  std::vector<std::size_t> candidates;
  std::size_t made = 0;
  for (const std::vector<Together>& fold : deal(std::move(units), problem.targets, folds)) {
    if (made == count) break;
    std::vector<std::uint8_t> omitted = trials.omitted;
    for (const Together& unit : fold) {
      for (const std::size_t i : unit.rows) omitted[i] |= 1 << made;
    }
    double rest = 0;
    for (std::size_t i = 0; i < size; ++i) rest += omitted[i] >> made == 0 ? rows.weights[i] : 0;
    if (fold.empty() || rest == 0) continue;
    trials.omitted = std::move(omitted);
    for (const Together& unit : fold) {
      for (const std::size_t i : unit.rows.first(unit.scored))
        trial_of[candidates.emplace_back(i)] = made;
    }
    ++made;
  }
  if (made == 0) reject("the iterative solver needs at least 2 unrelated series with a weight");

  const std::vector<double> scored =
      draw_by_weight(candidates, problem.targets, rows.weights, most_scored);
  for (std::size_t t = 0; t < made; ++t)
    trials.scored.push_back(sample_where(scored, [&](std::size_t i) { return trial_of[i] == t; }));

  // A single trial shares its preconditioner with the whole fit.
  std::vector<double> weights = rows.weights;
  for (std::size_t i = 0; made == 1 && i < size; ++i) weights[i] *= trials.omitted[i] == 0 ? 1 : 0;
  trials.sample = draw_rows(problem.targets, weights, sample_size);
  return trials;
}

}  // namespace shapejit::ridge
