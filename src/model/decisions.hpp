#pragma once

#include <cmath>
#include <optional>

#include "model/parts.hpp"

// From probabilities and distances to answers.
namespace shapejit::model {

/// Which series are rejected, and what their distance is.
class Rejection {
 public:
  /// With a share, it rejects the series whose typicality is at most that; with 0, none. Without
  /// one, it rejects what is far from all training series, where the model can tell. Throws
  /// InputError for a bad share, and for a positive one if the model lacks held_out_distances().
  Rejection(const Parts& parts, std::optional<double> share);

  /// A series is rejected if its distance is above this, which is infinite if none is.
  double limit() const { return limit_; }
  /// Writes the distance of each series as the first member's features pass. Unless they must be
  /// `exact`, those within the limit may be too great. The arguments must outlive it.
  Scorer::Tap measure(SeriesBatch series, std::vector<double>& distances, bool exact) const;

 private:
  const Parts& parts_;
  double limit_ = INFINITY;
};

/// Ascending. Throws InputError, which names `wanted`, for a model that has none.
std::span<const double> held_out_distances(const Parts& parts, const Diagnostic& wanted);

}  // namespace shapejit::model
