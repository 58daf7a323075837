#pragma once

#include "model/pipeline.hpp"
#include "shapejit/model_file.hpp"

// The public classes are fronts of a pipeline.
namespace shapejit::detail {
struct Front : model::Pipeline {};
}  // namespace shapejit::detail

namespace shapejit::model {

Pipeline pipeline_of(const Model& front);
Model front_of(const Pipeline& pipeline);

}  // namespace shapejit::model
