#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "shapejit/classifier.hpp"
#include "shapejit/ensemble.hpp"
#include "shapejit/regressor.hpp"
#include "shapejit/transform.hpp"

namespace shapejit {

using Model = std::variant<ShapeletTransform, Classifier, Regressor, EnsembleClassifier>;

/// What a model file holds. docs/model-format.md describes the format.
struct SavedModel {
  Model model;
  /// The options that the model was fitted with, where they are known.
  std::optional<TransformOptions> options;
  /// Text that the writer wants back, such as the Python type of the labels.
  std::map<std::string, std::string> metadata;
};

std::string serialize_model(const SavedModel& saved);
/// Throws InputError for bytes that are damaged, or of a newer format.
SavedModel deserialize_model(std::string_view bytes);

/// The file appears whole or not at all.
void save_model(const SavedModel& saved, const std::filesystem::path& path);
SavedModel load_model(const std::filesystem::path& path);

}  // namespace shapejit
