#pragma once

#include <cstddef>
#include <span>

#include "base/stage.hpp"
#include "series/traces.hpp"
#include "series/tracks.hpp"

namespace shapejit::series {

/// Joins those of some series that are far nearer to each other than to any other. It compares each
/// with a few hundred others.
void join_near_copies(const Stage& stage, std::span<const Trace> traces,
                      std::span<const std::size_t> series, Tracks& clusters);

}  // namespace shapejit::series
