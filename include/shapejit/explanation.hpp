#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace shapejit {

/// What one shapelet did for one prediction.
struct Contribution {
  std::size_t shapelet = 0;
  std::size_t view = 0;      ///< The ensemble's member that has the shapelet; otherwise 0.
  double score = 0;          ///< What its three features add to the score of the prediction.
  double distance = 0;       ///< To the nearest window,
  std::size_t position = 0;  ///< which starts here.
  std::size_t count = 0;     ///< Of windows closer than the threshold.
};

/// `score` is `baseline` plus the scores of all contributions.
struct Explanation {
  std::optional<std::uint32_t> class_index;  ///< The predicted class; unset for regression.
  double score = 0;
  double baseline = 0;
  std::vector<Contribution> contributions;  ///< One for each shapelet, the strongest first.
};

}  // namespace shapejit
