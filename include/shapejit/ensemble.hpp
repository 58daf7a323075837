#pragma once

#include "shapejit/classifier.hpp"

namespace shapejit {

/// RDST classifiers on three views of the series, which vote by their held-out accuracy.
struct EnsembleClassifier : TypedModel<EnsembleClassifier> {
  static constexpr std::string_view method_name = "ensemble", kind_name = "ensemble";
  using TypedModel::TypedModel;

  static EnsembleClassifier fit(const Engine& engine, SeriesBatch series, const Labels& labels,
                                const ClassifierOptions& options = {}) {
    return fitted(engine, series, {Task::classify, labels, options.class_weights},
                  {options.transform, method_name});
  }
};

}  // namespace shapejit
