#pragma once

#include <functional>

#include "prune/candidates.hpp"

namespace shapejit::prune {

bool fits(const Footprint& footprint, const Budget& budget);

/// The full model with this one member in place of its own, and without what was learned of those.
model::Parts parts_with(const model::Parts& full, model::Member member);

/// Keeps a pruned model within a budget. A footprint depends on the shapelets and on the sizes of
/// the tables, so it is known before anything is fitted.
class Planner {
 public:
  /// Gives so many candidates, the best first, and none of those that are marked.
  using Ranker =
      std::function<std::vector<std::size_t>(std::size_t count, const std::vector<bool>& barred)>;

  /// Throws InputError for a budget that is empty, or that not even one shapelet fits. The
  /// arguments must outlive it.
  Planner(const model::Parts& full, const Candidates& candidates, const Budget& budget);

  std::size_t prototypes() const { return prototypes_; }
  /// Ascending.
  std::vector<std::size_t> choose(const Ranker& rank) const;

 private:
  Footprint footprint_of(std::vector<std::size_t> kept) const;
  /// How many of the first of these fit a budget.
  std::size_t fitting(std::span<const std::size_t> order, const Budget& budget) const;
  /// Bars the shapelets that read the least used channels, unless that would leave none.
  bool bar_channels(std::span<const std::size_t> order, std::vector<bool>& barred) const;
  [[noreturn]] void refuse(std::size_t shapelet) const;

  const model::Parts& full_;
  const Candidates& candidates_;
  const Budget& budget_;
  std::size_t prototypes_;
};

}  // namespace shapejit::prune
