#pragma once

#include <filesystem>
#include <map>

#include "model/pipeline.hpp"

namespace shapejit::model_file {

/// As SavedModel, for a model of any method.
struct StoredModel {
  model::Pipeline pipeline;
  std::optional<TransformOptions> options;
  std::map<std::string, std::string> metadata;
};

std::string serialize(const StoredModel& stored);
StoredModel deserialize(std::string_view bytes);
void save(const StoredModel& stored, const std::filesystem::path& path);
StoredModel load(const std::filesystem::path& path);

}  // namespace shapejit::model_file
