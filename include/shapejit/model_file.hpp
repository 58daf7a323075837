#pragma once

#include <filesystem>
#include <variant>

#include "shapejit/ensemble.hpp"
#include "shapejit/pooled.hpp"
#include "shapejit/regressor.hpp"

namespace shapejit {

/// A model as the class of its method and kind. docs/model-format.md describes its file.
struct SavedModel {
  std::variant<ShapeletTransform, Classifier, Regressor, EnsembleClassifier,
               PooledShapeletTransform, PooledShapeletClassifier, PooledShapeletRegressor>
      model;
};

void save_model(const SavedModel& saved, const std::filesystem::path& path);
SavedModel load_model(const std::filesystem::path& path);

}  // namespace shapejit
