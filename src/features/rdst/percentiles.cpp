#include "rdst/percentiles.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

namespace shapejit::detail {
namespace {

/// Moves the values that pass to the front, with no branch on them, and returns their end.
template <class Real, class Test>
Real* move_to_front(Real* first, Real* last, const Test& passes) {
  for (Real* next = first; next != last; ++next) {
    const Real value = *next;
    *next = *first;
    *first = value;
    first += passes(value);
  }
  return first;
}

template <class Real>
Real median_of(Real a, Real b, Real c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// Puts in place the values at the ascending `targets`, which lie in [first, last). It is
/// quickselect without the mispredicted branches that std::nth_element spends most of its time on.
template <class Real>
void select_places(Real* first, Real* last, std::span<Real* const> targets, int depth) {
  const std::ptrdiff_t size = last - first;
  if (targets.empty() || size < 2) return;
  if (size == 2) {
    const auto [low, high] = std::minmax({first[0], first[1]});
    first[0] = low;
    first[1] = high;
    return;
  }
  if (depth == 0) return std::sort(first, last);

  // The usual percentiles are low, and then so is a good pivot.
  const std::ptrdiff_t sixth = size / 6;
  const bool low_targets = targets.back() - first < sixth;
  const auto sample = [&](std::ptrdiff_t i) {
    return low_targets ? std::min(first[i * sixth], first[(i + 3) * sixth])
                       : first[i * (size - 1) / 2];
  };
  const Real pivot = median_of(sample(0), sample(1), sample(2));
  Real* const below_end = move_to_front(first, last, [pivot](Real x) { return x < pivot; });
  const auto beyond = [&](const Real* place) { return std::ranges::lower_bound(targets, place); };
  select_places<Real>(first, below_end, {targets.begin(), beyond(below_end)}, depth - 1);
  if (beyond(below_end) == targets.end()) return;
  // Taking out what equals the pivot is needed only if nothing else shrank the range.
  Real* const rest = below_end != first
                         ? below_end
                         : move_to_front(first, last, [pivot](Real x) { return x <= pivot; });
  select_places<Real>(rest, last, {beyond(rest), targets.end()}, depth - 1);
}

}  // namespace

template <class Real>
std::array<double, 2> percentiles_of(std::span<Real> values, std::array<double, 2> percentiles) {
  const std::size_t last = values.size() - 1;
  std::array<Real*, 4> neighbors{};
  std::array<double, 2> fractions{};
  for (std::size_t i = 0; i < 2; ++i) {
    const double rank = percentiles[i] / 100 * static_cast<double>(last);
    const auto below = static_cast<std::size_t>(rank);
    neighbors[2 * i] = &values[below];
    neighbors[2 * i + 1] = &values[std::min(below + 1, last)];
    fractions[i] = rank - static_cast<double>(below);
  }
  const std::array targets{neighbors[0], std::min(neighbors[1], neighbors[2]),
                           std::max(neighbors[1], neighbors[2]), neighbors[3]};
  select_places<Real>(values.data(), values.data() + values.size(), targets,
                      3 * static_cast<int>(std::bit_width(values.size())));

  const auto interpolate = [&](std::size_t i) {
    const double below = *neighbors[2 * i];
    return below + fractions[i] * (*neighbors[2 * i + 1] - below);
  };
  return {interpolate(0), interpolate(1)};
}

template std::array<double, 2> percentiles_of(std::span<float>, std::array<double, 2>);
template std::array<double, 2> percentiles_of(std::span<double>, std::array<double, 2>);

}  // namespace shapejit::detail
