// A row that is skipped by mistake is lost without a word, so every rule here asks for something
// that a series with a typing error would not have.
#include "datasets/table_header.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "datasets/encoding.hpp"
#include "datasets/table_sample.hpp"

namespace shapejit::datasets {
namespace {

using Rows = std::span<const TextRow>;

bool has_only_words(const TextRow& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (number_in(row, i)) return false;
  }
  return count_of(row, CellKind::text) > count_of(row, CellKind::missing);
}

/// Such as "Rate,50,Hz". It needs more than one word, as a short series has one in its label.
bool is_note(const TextRow& row, std::size_t width, std::size_t least_words) {
  return row.size() < width && count_of(row, CellKind::text) >= least_words &&
         count_of(row, CellKind::number) <= 2;
}

bool names_the_label(std::string_view cell, const ReadOptions& options) {
  const bool is_chosen = !options.label_column.empty() && !parse_finite(cell) &&
                         lowered(cell) == lowered(options.label_column);
  return is_chosen || is_label_name(cell);
}

/// Whether the numbers after the first cell only rise or only fall, as times or wavelengths do.
bool is_axis(const TextRow& row) {
  std::optional<double> previous;
  bool rises = true;
  bool falls = true;
  for (std::size_t i = 1; i < row.size() && (rises || falls); ++i) {
    const auto number = number_in(row, i);
    if (!number) continue;
    rises = rises && (!previous || *number > *previous);
    falls = falls && (!previous || *number < *previous);
    previous = number;
  }
  return rises || falls;
}

bool counts_its_columns(const TextRow& row) {
  for (const std::size_t offset : {0, 1}) {
    std::size_t i = 1;
    while (i < row.size() && row[i] == std::to_string(i - offset)) ++i;
    if (i == row.size()) return true;
  }
  return false;
}

/// Headers such as "label,0.1,0.2", "species,400,410" above numeric labels, or pandas' "0,1,2".
bool is_numeric_header(const TextRow& row, Rows below, const ReadOptions& options) {
  if (below.empty() || !is_axis(row)) return false;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto repeats = [&](const TextRow& other) {
      return i < other.size() && other[i] == row[i];
    };
    if (names_the_label(row[i], options) && std::ranges::none_of(below, repeats)) return true;
  }
  if (std::ranges::any_of(below, is_axis)) return false;
  if (row.size() >= 8 && counts_its_columns(row)) return true;
  const auto begins_with_number = [](const TextRow& other) {
    return number_in(other, 0).has_value();
  };
  if (row.size() < 4 || below.size() < 3 || begins_with_number(row)) return false;
  const auto is_its_class = [&](const TextRow& other) { return other[0] == row[0]; };
  return std::ranges::all_of(below, begins_with_number) ||
         (row.size() >= 8 && !has_unique_cells(below, 0) &&
          std::ranges::none_of(below, is_its_class));
}

/// Among rows of words: the first that is about as wide as the data, or better one that names the
/// label.
std::optional<std::size_t> find_names(Rows rows, std::size_t width, const ReadOptions& options) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].size() + 1 < width || !has_only_words(rows[i])) continue;
    if (2 * count_of(rows[i], CellKind::text) <= width) continue;
    const auto is_label = [&](const std::string& cell) { return names_the_label(cell, options); };
    if (std::ranges::any_of(rows[i], is_label)) return i;
    if (!found || rows[i].size() > rows[*found].size()) found = i;
  }
  return found;
}

/// A header with too few names is still no title. Unquoted decimal commas make rows that wide.
bool is_narrow_header(const TextRow& row) {
  return row.size() >= 3 && count_of(row, CellKind::text) == row.size() &&
         (is_label_name(row.front()) || stem_of(row[1]) == stem_of(row[2]));
}

}  // namespace

TableHeader recognize_header(Rows rows, const ReadOptions& options) {
  using Header = ReadOptions::Header;
  if (rows.empty()) return {};
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) widths.push_back(row.size());
  std::ranges::sort(widths);
  const std::size_t width = std::max(widths[widths.size() / 2], rows.back().size());

  std::size_t end = 0;
  while (end < rows.size() && (has_only_words(rows[end]) || is_note(rows[end], width, 1))) ++end;
  std::optional<std::size_t> names = find_names(rows.first(end), width, options);
  if (options.header != Header::absent && end < rows.size()) {
    const bool is_forced = options.header == Header::present && !names;
    const bool is_numeric = !names && is_numeric_header(rows[end], rows.subspan(end + 1), options);
    if (is_forced || is_numeric) names = end;
    if (!names && end > 0 && is_narrow_header(rows[end - 1])) names = end - 1;
  }

  TableHeader header{.rows = names ? *names + 1 : 0};
  if (names && options.header != Header::absent) {
    for (const std::string& name : rows[*names]) header.names.push_back(to_utf8(name));
  }
  // With no numbers at all, the rows are left to the parser, which says what is wrong with them.
  if (end == rows.size() && std::ranges::all_of(rows, has_only_words)) return header;
  while (header.rows < end &&
         (has_only_words(rows[header.rows]) || is_note(rows[header.rows], width / 2 + 1, 2))) {
    ++header.rows;
  }
  return header;
}

}  // namespace shapejit::datasets
