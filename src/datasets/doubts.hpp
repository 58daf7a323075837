#pragma once

#include "shapejit/dataset.hpp"

// Checks on what was read, for the misreadings that no rule of a reader can rule out.
namespace shapejit::datasets {

/// For a table whose label was taken by its place. Throws InputError if another column is more
/// likely, and warns if there may be none.
void doubt_guessed_labels(const Dataset& data, const ReadOptions& options);

/// Warns of a series that seems to be cut off, and of rows that seem to be time steps.
void doubt_rows(const Dataset& data, const ReadOptions& options);

}  // namespace shapejit::datasets
