#pragma once

#include <optional>

#include "block/c_code.hpp"
#include "model/parts.hpp"

// The C that takes a series to its scores, and rejects it or not.
namespace shapejit::c_export {

/// The tables that both builds read. `rejects` says whether either does.
void add_shared_tables(const model::Parts& parts, bool rejects, detail::CSource& out);

/// Defines score` and softmax` after a build's job`. `features` is that build of the blocks' code,
/// and a series is rejected at a distance above `limit`, which may be infinite.
void add_scoring(const model::Parts& parts, const detail::CSource& features, double limit,
                 detail::CSource& out);

}  // namespace shapejit::c_export
