#pragma once

#include <cstdint>
#include <span>

#include "base/stage.hpp"
#include "series/places.hpp"
#include "series/traces.hpp"

namespace shapejit::series {

/// Finds copies, near copies and windows that overlap, also if each was scaled on its own. The
/// order of the series does not matter. `classes` is all 0 where there are none.
Places find_twins(const Stage& stage, std::span<const Trace> traces,
                  std::span<const std::uint32_t> classes);

}  // namespace shapejit::series
