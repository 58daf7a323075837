#pragma once

#include "shapejit/transform.hpp"

namespace shapejit {

/// RDST in front of ridge regression.
struct Regressor : TypedModel<Regressor> {
  static constexpr std::string_view method_name = "rdst", kind_name = "regressor";
  using TypedModel::transform;
  using TypedModel::TypedModel;

  static Regressor fit(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                       const TransformOptions& options = {}) {
    return fitted(engine, series,
                  {.task = Task::regress, .targets = {targets.begin(), targets.end()}}, options);
  }

  ShapeletTransform transform() const { return ShapeletTransform(without_head()); }
};

}  // namespace shapejit
