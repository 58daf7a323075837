#pragma once

#include "ridge/ridge.hpp"
#include "shapejit/distributed.hpp"

// Features that the workers of a cluster make and hold, and the solver's passes over them.
namespace shapejit::ridge {

/// Packs the features of `rows` series into blocks. `allocate` takes a number of levels.
void pack_blocks(const Stage& stage, std::size_t rows, std::size_t columns, const Producer& produce,
                 const std::function<std::int16_t*(std::size_t)>& allocate);

/// Each pass is a message that DistributedFit::answer_pass answers.
std::shared_ptr<FeatureSource> remote_features(WorkerParts parts, std::size_t columns);

}  // namespace shapejit::ridge
