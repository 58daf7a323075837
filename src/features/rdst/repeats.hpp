#pragma once

#include <cstdint>
#include <vector>

#include "rdst/loaded_series.hpp"

namespace shapejit::detail {

/// Lists each distinct window once. Identical windows tie exactly, so a screen would leave all of
/// them in doubt, and piecewise-constant series have many.
template <class Real>
class RepeatFinder {
 public:
  /// Whether the series has enough constant stretches to be worth searching.
  bool examine(const LoadedSeries<Real>& series);

  /// For the `count` windows from `first` on of the series that was examined last. Empty if two
  /// different windows have one hash.
  kernels::Listed distinct_windows(const Group& group, std::size_t first, std::size_t count);

 private:
  struct Copy {
    std::uint32_t window;
    std::uint32_t original;
  };

  void hash_windows(const Group& group, std::size_t first, std::size_t count);
  void list_windows(const Group& group, std::size_t first, std::size_t count);

  std::array<std::size_t, 4> listed_for_{};
  std::int64_t distinct_ = 0;
  std::vector<Copy> copies_;
  std::vector<std::uint32_t> symbols_;  ///< For each point; equal where all channels are equal.
  std::vector<std::uint64_t> hashes_;
  std::vector<std::uint32_t> table_;
  AlignedVector<std::uint32_t> listed_;
  AlignedVector<std::uint32_t> weights_;
};

}  // namespace shapejit::detail
