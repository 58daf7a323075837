#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shapejit/model_file.hpp"

// What the commands ask of a model, whatever its kind.
namespace shapejit::cli {

/// "transform", "classifier", "regressor" or "ensemble".
std::string_view kind_of(const Model& model);

/// One transform, or one for each member of an ensemble.
std::vector<ShapeletTransform> transforms_of(const Model& model);

std::size_t shapelet_count(const Model& model);

/// Empty unless the model classifies.
std::span<const std::string> class_names_of(const Model& model);

/// These two need a model that classifies.
std::vector<std::uint32_t> predict_classes(const Model& model, const Engine& engine,
                                           SeriesBatch series);
Matrix predict_probabilities(const Model& model, const Engine& engine, SeriesBatch series);

}  // namespace shapejit::cli
