#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/hold_outs.hpp"
#include "series/places.hpp"

namespace shapejit::series {

/// What keeps training series from being independent.
struct Relations {
  std::vector<std::uint32_t> classes;  ///< One for each series. All 0 where there are none.
  Rows groups;                         ///< As numbers_for() gives them, or empty.
  Places known;                        ///< In their recordings.
  Places found;                        ///< By find_twins().

  /// Some series, and after them all others that overlap one of them.
  Rows with_overlapping(Rows series) const;

  /// Twins that tie a third of the others to each part are what the data looks like, as with a
  /// strictly periodic signal, and come again in new data. They go if groups or recordings can
  /// replace them.
  void drop_pervasive_twins(const std::vector<Rows>& parts);

  struct Split {
    std::vector<Rows> whole;
    Rows to_cut;  ///< Track after track, each in the order of time.
  };
  /// The recordings, or without any the tracks that were found. Those that have more than some
  /// share of a class are to be cut into stretches.
  Split split(double most_of_recording, double most_of_found) const;
};

struct HoldOutPlan {
  HoldOuts hold_outs;
  bool ignores_groups = false;  ///< Without its group, most series' class would be gone.
};

/// Holds out each group, or else each recording or stretch of one, with all that overlaps it.
HoldOutPlan plan_hold_outs(Relations relations);

}  // namespace shapejit::series
