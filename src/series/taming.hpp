#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "shapejit/series.hpp"

// Spikes and error codes. One wild value would reach every point of the Hilbert view, the mean that
// pads a series and the range that defines a flat window, so it is bridged before the views.
namespace shapejit::series {

/// What a channel does not go beyond in ordinary series. Both are differences of values.
struct WildLimits {
  double jump = 0;  ///< How far a point lies beyond both of its neighbours.
  double step = 0;  ///< From one point to the next.

  bool operator==(const WildLimits&) const = default;
};

/// For each channel, well beyond what several training series show. With `classes`, rare spikes
/// count for that only if they go with a class: a spike can be the very pattern.
std::vector<WildLimits> learn_wild_limits(SeriesBatch series,
                                          std::span<const std::uint32_t> classes);

/// Stand-ins for classes in regression: the eighths of the range of the first of `each` targets.
std::vector<std::uint32_t> target_strata(std::span<const double> targets, std::size_t each);

/// Replaces each lone point beyond `jump`, and each short run that is entered and left by steps
/// beyond `step`, by the line between its neighbours. A channel that is full of them is only larger
/// than the training data, and stays. Returns whether anything changed.
bool bridge_wild_values(std::span<double> values, const WildLimits& limits);

/// Whether bridge_wild_values() might change this channel. It is far quicker.
bool goes_beyond(const SeriesView& series, std::size_t channel, const WildLimits& limits);

}  // namespace shapejit::series
