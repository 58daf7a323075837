#pragma once

#include "io/model_chunks.hpp"
#include "shapejit/model_file.hpp"

// The body of a model file. A field that has been released never moves or changes its meaning: what
// is new goes in a chunk of its own.
namespace shapejit::io {

void encode_model(ChunkWriter& out, const SavedModel& saved);
SavedModel decode_model(ChunkReader in);

}  // namespace shapejit::io
