#pragma once

#include "model_file/model_chunks.hpp"
#include "model_file/stored_model.hpp"

// The body of a model file. A field that has been released never moves or changes its meaning: what
// is new goes in a chunk of its own.
namespace shapejit::model_file {

void encode_model(ChunkWriter& out, const StoredModel& saved);
StoredModel decode_model(ChunkReader in);

}  // namespace shapejit::model_file
