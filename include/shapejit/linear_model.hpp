#pragma once

#include <vector>

#include "shapejit/matrix.hpp"

namespace shapejit {

/// A fitted ridge model: score k = intercepts[k] + Σ_j weights(k, j) · b(z_j), where z_j is
/// (f_j − means[j]) / scales[j].
struct LinearModel {
  /// One row for each class; a single row for regression, and for two classes, where a positive
  /// score means the second.
  Matrix weights;
  std::vector<double> intercepts;
  std::vector<double> means;
  std::vector<double> scales;  ///< Positive. A constant feature has scale 1 and weight 0.
  double alpha = 0;
  /// b(z) = t − t³ / (3 · bound²), where t is z cut off at ±bound. With 0, b(z) = z.
  double bound = 0;

  bool operator==(const LinearModel&) const = default;
};

}  // namespace shapejit
