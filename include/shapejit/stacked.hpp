#pragma once

#include "shapejit/any_model.hpp"

// The stacked model, which docs/stacked.md defines. It takes the pooled model's options.
namespace shapejit {

struct StackedShapeletClassifier : TypedModel<StackedShapeletClassifier> {
  static constexpr std::string_view method_name = "stacked", kind_name = "classifier";
  using TypedModel::TypedModel;

  /// `class_weights` has one for each class. Empty means equal weights.
  static StackedShapeletClassifier fit(const Engine& engine, SeriesBatch series,
                                       const Labels& labels, const PooledOptions& options = {},
                                       std::span<const double> class_weights = {}) {
    return fitted(engine, series,
                  {Task::classify, labels, {class_weights.begin(), class_weights.end()}},
                  {options, method_name});
  }
};

struct StackedShapeletRegressor : TypedModel<StackedShapeletRegressor> {
  static constexpr std::string_view method_name = "stacked", kind_name = "regressor";
  using TypedModel::TypedModel;

  static StackedShapeletRegressor fit(const Engine& engine, SeriesBatch series,
                                      std::span<const double> targets,
                                      const PooledOptions& options = {}) {
    return fitted(engine, series,
                  {.task = Task::regress, .targets = {targets.begin(), targets.end()}},
                  {options, method_name});
  }
};

}  // namespace shapejit
