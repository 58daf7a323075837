#pragma once

#include <cstddef>
#include <vector>

namespace shapejit {

/// Series that a trial fit goes without, so that it can score the first of them as new data.
struct HoldOut {
  std::vector<std::size_t> rows;
  std::size_t scored = 0;  ///< The others are only left out, since they overlap these.

  bool operator==(const HoldOut&) const = default;
};

/// How training series get held-out scores. By default, each is left out alone.
struct HoldOuts {
  std::vector<HoldOut> sets = {};          ///< No series is scored by two of them.
  std::vector<std::size_t> unscored = {};  ///< Too little of their class is left without them.
  /// The share of the series that is left if copies, and the overlaps of windows, count once.
  double distinct_share = 1;
  /// Likewise if each group, or whole recording, counts once too.
  double independent_share = 1;
};

}  // namespace shapejit
