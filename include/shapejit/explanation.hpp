#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "shapejit/matrix.hpp"

namespace shapejit {

/// What the largest part of a contribution comes from.
enum class Cause {
  presence,  ///< The pattern shows more than in the average training series,
  absence,   ///< or less.
  position,  ///< Where its best match lies.
};

/// What one shapelet did for one prediction.
struct Contribution {
  std::size_t shapelet = 0;
  double score = 0;          ///< What its features add to the score of the prediction.
  double distance = 0;       ///< To the nearest window,
  std::size_t position = 0;  ///< which starts here.
  std::size_t count = 0;     ///< Of windows closer than the threshold.
  std::array<double, 3> feature_scores =
      {};  ///< `score`, split by the shapelet's two or three features.
  Cause cause = Cause::presence;
};

/// `score` is `baseline` plus the scores of all contributions. The baseline has the features that
/// are no shapelet's.
struct Explanation {
  std::optional<std::uint32_t> class_index;  ///< The class that is explained; unset for regression.
  double score = 0;
  double baseline = 0;
  std::vector<Contribution> contributions;  ///< One for each shapelet, the strongest first.
};

/// How much each point of a series speaks for a class, or for a regressor's prediction.
struct Saliency {
  std::optional<std::uint32_t> class_index;  ///< Unset for regression.
  Matrix points;                             ///< A row for each channel.
  double score = 0;
  double rest = 0;  ///< What has no place in the series: `score` less the sum of `points`.
};

}  // namespace shapejit
