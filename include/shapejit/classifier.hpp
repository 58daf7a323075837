#pragma once

#include "shapejit/transform.hpp"

namespace shapejit {

struct ClassifierOptions {
  TransformOptions transform;
  /// One for each class, as scikit-learn's class_weight. Empty means equal weights.
  std::vector<double> class_weights;
};

/// RDST in front of a ridge classifier.
struct Classifier : TypedModel<Classifier> {
  static constexpr std::string_view method_name = "rdst", kind_name = "classifier";
  using TypedModel::transform;
  using TypedModel::TypedModel;

  static Classifier fit(const Engine& engine, SeriesBatch series, const Labels& labels,
                        const ClassifierOptions& options = {}) {
    return fitted(engine, series, {Task::classify, labels, options.class_weights},
                  options.transform);
  }

  ShapeletTransform transform() const { return ShapeletTransform(without_head()); }
};

}  // namespace shapejit
