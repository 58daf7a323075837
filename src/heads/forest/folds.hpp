#pragma once

#include "base/random.hpp"
#include "forest/fit_forest.hpp"

namespace shapejit::forest {

/// The trees of a round leave out one fold each, so each series gets one held-out answer from it.
struct Round {
  static constexpr std::uint8_t unscored = UINT8_MAX;

  /// For each row of the table: a bit for each tree that must not see it,
  std::vector<std::uint8_t> hidden_from;
  /// and the tree that scores it.
  std::vector<std::uint8_t> scored_by;
};

/// Deals what is held out together into folds, with the classes spread evenly.
class Dealer {
 public:
  /// `rows` are the series of the table's rows.
  Dealer(const ForestProblem& problem, std::span<const std::size_t> rows);

  std::size_t folds() const { return std::clamp<std::size_t>(units_.size(), 1, 5); }
  Round deal(Random random) const;

 private:
  struct Unit {
    HoldOut set;  ///< Of the table's rows.
    std::uint32_t class_index;
  };

  std::size_t rows_;
  std::vector<Unit> units_;
};

}  // namespace shapejit::forest
