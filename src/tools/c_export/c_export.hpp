#pragma once

#include <filesystem>

#include "model/pipeline.hpp"

namespace shapejit::c_export {

struct Files {
  std::string source;  ///< It compiles without the header.
  std::string header;
};

/// A model as C99, whose names begin with the stem of `path`. Throws InputError for a model that
/// cannot be exported.
Files generate(const model::Pipeline& model, const std::filesystem::path& path, bool with_main);

/// Beside the source. Throws InputError unless that is named as C source is.
std::filesystem::path header_path(const std::filesystem::path& source);

/// Writes both files.
void save(const model::Pipeline& model, const std::filesystem::path& path, bool with_main);

}  // namespace shapejit::c_export
