#pragma once

#include <span>

#include "datasets/columns.hpp"

namespace shapejit::datasets {

/// Finds a table's label from the options, its header's `names` and its first series. Throws
/// InputError where that would be a guess.
Columns recognize_columns(const TextRow& names, std::span<const TextRow> rows,
                          const ReadOptions& options, std::string_view source);

}  // namespace shapejit::datasets
