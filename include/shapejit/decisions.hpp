#pragma once

#include <cstdint>
#include <vector>

#include "shapejit/matrix.hpp"

namespace shapejit {

struct DecisionOptions {
  /// A series is rejected if its typicality is at most this share. With 0, none is.
  double reject = 0;
  bool with_typicalities = false;
};

/// All that a classifier says of some series, from one transform.
struct Decisions {
  /// Indices into the names of the classes. That of a rejected series is their number.
  std::vector<std::uint32_t> classes;
  Matrix probabilities;
  std::vector<double> typicalities;  ///< Those of AnyModel::score_samples, if they were asked for.
};

}  // namespace shapejit
