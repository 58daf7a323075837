#pragma once

#include <span>

#include "datasets/columns.hpp"

namespace shapejit::datasets {

/// What stands above a table's first series.
struct TableHeader {
  std::size_t rows = 0;  ///< Titles, notes, the names and their units.
  TextRow names;         ///< Empty if there is no header row.
};

TableHeader recognize_header(std::span<const TextRow> rows, const ReadOptions& options);

}  // namespace shapejit::datasets
