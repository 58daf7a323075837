#pragma once

#include <vector>

#include "datasets/columns.hpp"
#include "datasets/line_reader.hpp"
#include "datasets/numbers.hpp"

namespace shapejit::datasets {

/// The first rows of a table, from which its layout is recognized.
struct TableSample {
  char delimiter = ',';
  std::vector<TextRow> rows;  ///< Without comments and empty rows.
};

/// Reads the sample and rewinds.
TableSample sample_table(LineReader& lines);

/// A '#' or '%' begins a comment only if it does not begin a label, as in "#1,0.5,0.7".
bool is_table_comment(std::string_view record, char delimiter);

bool has_unique_cells(std::span<const TextRow> rows, std::size_t column);
/// R leaves the column of row names out of its header. This gives it an empty name.
void name_the_row_names(TextRow& names, std::span<const TextRow> rows);

enum class CellKind { empty, missing, number, text };

/// A row that is too short has an empty cell.
CellKind kind_of(const TextRow& row, std::size_t column);
std::size_t count_of(const TextRow& row, CellKind kind);
std::optional<double> number_in(const TextRow& row, std::size_t column);

}  // namespace shapejit::datasets
