#pragma once

#include "base/chunks.hpp"
#include "model/parts.hpp"

// What earlier releases stored, in today's form.
namespace shapejit::migrations {

/// The body of a model file of version 1. `notes` stand for metadata that it lacks.
model::Parts model_of_version_1(ChunkReader in, TextMap notes);

/// The release that made the experiment results which name none.
inline constexpr std::string_view unnamed_release = "0.1.0";
/// Their line of options.
std::string options_of_unnamed_release(std::string line);

}  // namespace shapejit::migrations
