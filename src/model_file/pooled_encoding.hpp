#pragma once

#include "model/feature_set.hpp"
#include "model_file/model_chunks.hpp"

namespace shapejit::model_file {

/// The chunk POOL, and what is inside it.
void encode_pooled(ChunkWriter& out, const model::FeatureSet& features);
model::FeatureSet decode_pooled(ChunkReader in);

/// Shapelets of every kind have these fields.
void encode_origin(ChunkWriter& out, const ShapeletOrigin& origin);
ShapeletOrigin decode_origin(ChunkReader& in);

}  // namespace shapejit::model_file
