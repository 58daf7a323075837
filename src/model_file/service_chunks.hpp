#pragma once

#include "base/chunks.hpp"
#include "model/parts.hpp"

// The chunks of a model's costs, its typicality and what it keeps for updates.
namespace shapejit::model_file {

void encode_service(ChunkWriter& out, const model::Parts& parts);
void decode_service(ChunkReader& in, model::Parts& parts);

}  // namespace shapejit::model_file
