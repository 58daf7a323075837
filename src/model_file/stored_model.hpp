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

  std::uint64_t seed() const { return options ? options->seed : 0; }
  StoredModel with(model::Pipeline other) const { return {std::move(other), options, metadata}; }
};

std::string serialize(const StoredModel& stored);
StoredModel deserialize(std::string_view bytes);
void save(const StoredModel& stored, const std::filesystem::path& path);
/// The limit is as in RunOptions.
StoredModel load(const std::filesystem::path& path, std::uint64_t memory_limit = 0);

}  // namespace shapejit::model_file
