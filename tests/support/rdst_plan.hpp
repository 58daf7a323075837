#pragma once

#include "model/parts.hpp"
#include "rdst/plan.hpp"
#include "rdst/rdst_block.hpp"

namespace shapejit::test {

inline const detail::TransformPlan& plan_of(const ShapeletTransform& transform) {
  return detail::plan_of(*transform.internals().members[0].features.blocks()[0].block);
}

}  // namespace shapejit::test
