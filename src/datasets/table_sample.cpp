#include "datasets/table_sample.hpp"

#include <utility>

#include "datasets/cells.hpp"

namespace shapejit::datasets {
namespace {

CellKind kind_of_cell(std::string_view cell) {
  if (cell.empty()) return CellKind::empty;
  if (is_missing(cell)) return CellKind::missing;
  return parse_number(cell, Decimal::automatic) ? CellKind::number : CellKind::text;
}

/// The delimiter that yields the most values, and then the least text.
char recognize_delimiter(const std::vector<std::string>& records) {
  constexpr std::size_t bytes_of_each = 512;
  char best = ',';
  std::pair<long, long> best_score(0, 0);
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    CellSplitter splitter(delimiter, Quoting::csv);
    std::pair<long, long> score(0, 0);
    for (const std::string_view record : records) {
      const Cells cells = splitter.split(record.substr(0, bytes_of_each));
      for (const std::string_view cell : cells) {
        const CellKind kind = kind_of_cell(cell);
        if (kind == CellKind::text) --score.second;
        const bool is_value = kind == CellKind::number || kind == CellKind::missing;
        if (is_value && cells.size() > 1) ++score.first;
      }
    }
    // "Class 1,2,3" has more values by spaces too, so they must also leave less text behind.
    const bool has_other = best_score.first > 0;
    if (delimiter == ' ' && has_other && score.second <= best_score.second) continue;
    if (score.first == 0 || score <= best_score) continue;
    best = delimiter;
    best_score = score;
  }
  return best;
}

}  // namespace

TableSample sample_table(LineReader& lines) {
  constexpr std::size_t most_records = 100;
  constexpr std::size_t least_records = 4;
  constexpr std::size_t most_bytes = 1 << 18;
  std::vector<std::string> records;
  std::string storage;
  std::size_t bytes = 0;
  while (records.size() < most_records &&
         bytes < (records.size() < least_records ? 16 : 1) * most_bytes) {
    const auto record = next_record(lines, storage);
    if (!record) break;
    if (record->starts_with("# ") || record->starts_with("% ")) continue;
    records.emplace_back(*record);
    bytes += record->size();
  }
  lines.rewind();

  TableSample sample{.delimiter = recognize_delimiter(records)};
  CellSplitter splitter(sample.delimiter, Quoting::csv);
  for (const std::string& record : records) {
    if (is_table_comment(record, sample.delimiter)) continue;
    const Cells cells = splitter.split(record);
    if (!cells.empty()) sample.rows.emplace_back(cells.begin(), cells.end());
  }
  return sample;
}

bool is_table_comment(std::string_view record, char delimiter) {
  if (!record.starts_with('#') && !record.starts_with('%')) return false;
  return record.substr(1).starts_with(' ') || record.find(delimiter) == std::string_view::npos;
}

CellKind kind_of(const TextRow& row, std::size_t column) {
  return column < row.size() ? kind_of_cell(row[column]) : CellKind::empty;
}

std::size_t count_of(const TextRow& row, CellKind kind) {
  std::size_t count = 0;
  for (const std::string& cell : row) count += kind_of_cell(cell) == kind ? 1 : 0;
  return count;
}

std::optional<double> number_in(const TextRow& row, std::size_t column) {
  return column < row.size() ? parse_number(row[column], Decimal::automatic) : std::nullopt;
}

}  // namespace shapejit::datasets
