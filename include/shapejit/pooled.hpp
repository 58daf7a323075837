#pragma once

#include "shapejit/any_model.hpp"

// The pooled shapelet model, which docs/pooled.md defines. Shapelet i gives the features 2i (its
// least distance) and 2i + 1 (its shortfall).
namespace shapejit {

struct PooledShapeletTransform : TypedModel<PooledShapeletTransform> {
  static constexpr std::string_view method_name = "pooled", kind_name = "transform";
  using TypedModel::TypedModel;

  /// `classes` has the class of each series, or is empty where there are none.
  static PooledShapeletTransform fit(const Engine& engine, SeriesBatch series,
                                     std::span<const std::uint32_t> classes = {},
                                     const PooledOptions& options = {}) {
    return fitted(engine, series, {.labels = {{}, {classes.begin(), classes.end()}}}, options);
  }
};

struct PooledShapeletClassifier : TypedModel<PooledShapeletClassifier> {
  static constexpr std::string_view method_name = "pooled", kind_name = "classifier";
  using TypedModel::TypedModel;

  /// `class_weights` has one for each class. Empty means equal weights.
  static PooledShapeletClassifier fit(const Engine& engine, SeriesBatch series,
                                      const Labels& labels, const PooledOptions& options = {},
                                      std::span<const double> class_weights = {}) {
    return fitted(engine, series,
                  {Task::classify, labels, {class_weights.begin(), class_weights.end()}}, options);
  }
};

struct PooledShapeletRegressor : TypedModel<PooledShapeletRegressor> {
  static constexpr std::string_view method_name = "pooled", kind_name = "regressor";
  using TypedModel::TypedModel;

  static PooledShapeletRegressor fit(const Engine& engine, SeriesBatch series,
                                     std::span<const double> targets,
                                     const PooledOptions& options = {}) {
    return fitted(engine, series,
                  {.task = Task::regress, .targets = {targets.begin(), targets.end()}}, options);
  }
};

}  // namespace shapejit
