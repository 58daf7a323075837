#pragma once

#include <memory>
#include <span>
#include <vector>

#include "shapejit/explanation.hpp"
#include "shapejit/linear_model.hpp"
#include "shapejit/transform.hpp"

namespace shapejit {

/// Everything that a fitted regressor consists of.
struct RegressorParts {
  ShapeletTransform transform;
  LinearModel linear;
};

/// The transform in front of ridge regression: immutable, and safe to share between threads.
class Regressor {
 public:
  static Regressor fit(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                       const TransformOptions& options = {});

  /// Throws InputError if the parts do not fit together.
  explicit Regressor(RegressorParts parts);

  const RegressorParts& parts() const { return *parts_; }
  const ShapeletTransform& transform() const { return parts().transform; }

  std::vector<double> predict(const Engine& engine, SeriesBatch series) const;
  Explanation explain(const Engine& engine, SeriesView series) const;

 private:
  std::shared_ptr<const RegressorParts> parts_;
  std::shared_ptr<const detail::Front> front_;
};

}  // namespace shapejit
