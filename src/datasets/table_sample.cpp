#include "datasets/table_sample.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "datasets/cells.hpp"
#include "datasets/times.hpp"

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
        // Spaces would cut "1 Mar 2026" into values.
        if (kind == CellKind::text && !is_time(cell)) --score.second;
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
  std::optional<Deadline> deadline;
  while (records.size() < most_records &&
         bytes < (records.size() < least_records ? 16 : 1) * most_bytes) {
    if (deadline && !lines.arrives_by(*deadline)) break;
    const auto record = next_record(lines, storage);
    if (!record) break;
    if (record->starts_with("# ") || record->starts_with("% ")) continue;
    records.emplace_back(*record);
    bytes += record->size();
    // On a pipe, a first row that is mostly digits is data, and must not wait long for more.
    const auto digits = std::ranges::count_if(*record, [](char c) { return c >= '0' && c <= '9'; });
    const auto letters = std::ranges::count_if(
        *record, [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; });
    if (!deadline && (digits > 2 * letters || records.size() > 1))
      deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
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

bool has_unique_cells(std::span<const TextRow> rows, std::size_t column) {
  std::set<std::string_view> seen;
  return std::ranges::all_of(rows, [&](const TextRow& row) {
    return column < row.size() && seen.insert(row[column]).second;
  });
}

void name_the_row_names(TextRow& names, std::span<const TextRow> rows) {
  const auto is_one_wider = [&](const TextRow& row) {
    return row.size() == names.size() + 1 &&
           number_in(row, 0).value_or(0) == std::floor(number_in(row, 0).value_or(0));
  };
  if (!names.empty() && !rows.empty() &&
      2 * std::ranges::count_if(rows, is_one_wider) > std::ssize(rows) && has_unique_cells(rows, 0))
    names.emplace(names.begin());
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
