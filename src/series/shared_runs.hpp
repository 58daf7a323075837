#pragma once

#include <cstddef>
#include <span>

#include "series/evidence.hpp"
#include "series/tracks.hpp"

namespace shapejit::series {

/// Joins each series whose beginning is the rest of another, as with windows of one recording.
/// Entry i of `symbols` is that of series `series[i]`. Copies are not joined. The time is linear in
/// the symbols.
void join_shared_runs(std::span<const Symbols> symbols, std::span<const std::size_t> series,
                      const Evidence& evidence, Tracks& tracks);

}  // namespace shapejit::series
