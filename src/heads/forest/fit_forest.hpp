#pragma once

#include <functional>

#include "base/hold_outs.hpp"
#include "base/memory_budget.hpp"
#include "base/stage.hpp"
#include "forest/forest.hpp"
#include "shapejit/matrix.hpp"

namespace shapejit::forest {

struct ForestProblem {
  /// Of each series. Empty in regression.
  std::span<const std::uint32_t> classes;
  std::size_t class_count = 0;
  const Matrix& targets;  ///< A row for each series. Only regression reads it.
  std::span<const double> weights;
  const HoldOuts& hold_outs;
  /// The series whose features can be had, ascending. Empty means all.
  std::span<const std::size_t> at_hand = {};
  /// Those whose held-out scores are wanted, ascending. Empty means all.
  std::span<const std::size_t> wanted = {};
  /// So many of the last columns are facts about a case. Each split gives them a fixed share of its
  /// candidates, so that thousands of other features do not drown them.
  std::size_t facts = 0;
  std::uint64_t seed = 0;
};

struct ForestFit {
  Forest forest;
  /// Some or all of the wanted series, ascending, and the scores of the trees that saw neither
  /// them nor what is held out with them.
  std::vector<std::size_t> held_out_rows;
  Matrix held_out_scores;
};

/// Writes the features of some series, row after row. They are finite, and within ±1e31.
using Writer = std::function<void(const Stage&, std::span<const std::size_t> rows, float*)>;

/// A bound on the memory of a forest that has learned from so many series.
std::uint64_t most_bytes(std::size_t rows, std::size_t targets);

/// The same forest at every thread count and on every CPU. Its size and the series that it learns
/// from are bounded: docs/stacked.md has the limits.
ForestFit fit_forest(const Stage& stage, const MemoryBudget& budget, std::size_t columns,
                     const ForestProblem& problem, const Writer& write);

}  // namespace shapejit::forest
