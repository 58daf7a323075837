#pragma once

#include "base/chunks.hpp"
#include "model/parts.hpp"

// The body of a model file. A field that has been released never moves or changes its meaning: what
// is new goes in a chunk of its own.
namespace shapejit::model_file {

void encode_model(ChunkWriter& out, const model::Parts& parts);
model::Parts decode_model(ChunkReader in, std::uint64_t memory_limit);

// These are the same in every version.
LinearModel decode_linear(ChunkReader in, bool has_weights = true);
views::FittedView decode_view(ChunkReader& in);

}  // namespace shapejit::model_file
