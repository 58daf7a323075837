#include "forest/folds.hpp"

#include <algorithm>
#include <numeric>

namespace shapejit::forest {

Dealer::Dealer(const ForestProblem& problem, std::span<const std::size_t> rows)
    : rows_(rows.size()) {
  constexpr std::size_t absent = SIZE_MAX;
  std::vector<std::size_t> places(problem.weights.size(), absent);
  for (std::size_t at = 0; at < rows.size(); ++at) places[rows[at]] = at;
  std::vector<bool> is_dealt(places.size());
  const auto add = [&](const HoldOut& set) {
    HoldOut own;
    for (std::size_t at = 0; at < set.rows.size(); ++at) {
      const std::size_t i = set.rows[at];
      if (at < set.scored) is_dealt[i] = true;
      if (places[i] == absent) continue;
      own.rows.push_back(places[i]);
      if (at < set.scored) ++own.scored;
    }
    if (own.scored > 0)
      units_.push_back(
          {std::move(own), problem.classes.empty() ? 0 : problem.classes[set.rows[0]]});
  };
  std::ranges::for_each(problem.hold_outs.sets, add);
  for (const std::size_t i : problem.hold_outs.unscored) is_dealt[i] = true;
  for (const std::size_t i : rows) {
    if (!is_dealt[i]) add({{i}, 1});
  }
}

Round Dealer::deal(Random random) const {
  std::vector<std::size_t> order(units_.size());
  std::iota(order.begin(), order.end(), 0);
  random.sample_to_front(std::span(order), order.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t u) { return units_[u].class_index; });
  Round round{std::vector<std::uint8_t>(rows_), std::vector(rows_, Round::unscored)};
  for (std::size_t turn = 0; const std::size_t u : order) {
    const auto fold = static_cast<std::uint8_t>(turn++ % folds());
    const auto& [rows, scored] = units_[u].set;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      round.hidden_from[rows[at]] |= 1U << fold;
      if (at < scored) round.scored_by[rows[at]] = fold;
    }
  }
  // A tree that would be left with nothing sees all, and scores none.
  std::uint8_t blind = UINT8_MAX;
  for (const std::uint8_t trees : round.hidden_from) blind &= trees;
  for (std::size_t i = 0; blind != 0 && i < rows_; ++i) {
    round.hidden_from[i] &= ~blind;
    if (round.scored_by[i] != Round::unscored && (blind >> round.scored_by[i] & 1) != 0)
      round.scored_by[i] = Round::unscored;
  }
  return round;
}

}  // namespace shapejit::forest
