// Tables with one series a row: the UCR archive's, and those that spreadsheets save.
#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/cells.hpp"
#include "datasets/row_parser.hpp"
#include "datasets/table_columns.hpp"
#include "datasets/table_header.hpp"
#include "datasets/table_sample.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::datasets {
namespace {

class TableParser : public RowParser {
 public:
  TableParser(LineReader& lines, const TableSample& sample, const ReadOptions& options)
      : lines_(lines),
        delimiter_(sample.delimiter),
        splitter_(sample.delimiter, Quoting::csv),
        header_(recognize_header(sample.rows, options)),
        decimal_(options.decimal),
        refuses_summary_(options.label_column.empty() && !options.to_predict) {
    const auto series = std::span(sample.rows).subspan(header_.rows);
    if (!series.empty()) columns_ = recognize_columns(header_.names, series, options);
    for (const TextRow& row : series) {
      for (std::size_t i = 0; i < row.size() && decimal_ == Decimal::automatic; ++i) {
        const bool has_mark = row[i].find_first_of(".,") != std::string::npos;
        if (has_mark && i != label_in(row.size()) && !is_ignored(i, row.size())) {
          decimal_ = decimal_mark_of(row[i]);
        }
      }
    }
  }

  bool parse(Row& row) override {
    while (const auto record = next_record(lines_, storage_)) {
      if (is_table_comment(*record, delimiter_)) continue;
      if (!parse_plain(*record, row)) {
        row.clear();
        const Cells cells = splitter_.split(*record);
        if (cells.empty() || rows_seen_++ < header_.rows) continue;
        // The header comes again in files that were joined.
        if (std::ranges::equal(cells, header_.names)) continue;
        parse_cells(cells, row);
      }
      row.channels = 1;
      // A numeric label is the same label with either decimal mark.
      if (decimal_ != Decimal::point && row.label.find('.') == std::string::npos &&
          parse_number(row.label, Decimal::comma)) {
        std::ranges::replace(row.label, ',', '.');
      }
      note_label(row.label);
      return true;
    }
    if (ends_with_summary_ && refuses_summary_) {
      reject(
          "the last row looks like a sheet's total or average; remove it, or use {} if it is a "
          "series",
          option_named("label_column"));
    }
    return false;
  }

 private:
  /// The usual row, a bare label and plain numbers, is read in one pass and not cut into cells.
  bool parse_plain(std::string_view record, Row& row) const {
    if (rows_seen_ <= header_.rows || columns_.label != 0 || !columns_.ignored.empty())
      return false;
    const std::size_t end = record.find(delimiter_);
    if (end == std::string_view::npos || end == 0) return false;
    row.label = stripped(record.substr(0, end));
    if (row.label.find_first_of("\"\t") != std::string::npos) return false;
    if (!append_plain_values(record.substr(end + 1), delimiter_, decimal_, row.values))
      return false;
    const TextRow& names = header_.names;
    const std::size_t width = row.values.size() + 1;
    return width > 1 && (names.empty() ? width <= limits::max_columns
                                       : width <= names.size() && row.label != names[0]);
  }

  void parse_cells(Cells cells, Row& row) {
    if (!header_.names.empty() && cells.size() > header_.names.size()) {
      reject("the row has {} cells, but the header has {}", cells.size(), header_.names.size());
    }
    const std::size_t label = label_in(cells.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i == label || is_ignored(i, cells.size())) continue;
      if (decimal_ == Decimal::automatic) learn_decimal_mark(cells[i], i);
      row.values.push_back(parse_cell(cells[i], i, cells.size()));
    }
    if (label < cells.size()) row.label = cells[label];
  }

  /// A class may be named "total" or "mean", but then more series than the last would have it.
  void note_label(std::string_view label) {
    constexpr std::array<std::string_view, 6> words = {"total", "totals", "grand total",
                                                       "sum",   "mean",   "average"};
    const bool is_word =
        label.size() < 12 && std::ranges::find(words, lowered(label)) != words.end();
    ends_with_summary_ = is_word && !has_summary_word_ && series_seen_ >= 3;
    has_summary_word_ = has_summary_word_ || is_word;
    ++series_seen_;
  }

  /// `width` if the row has no label.
  std::size_t label_in(std::size_t width) const {
    return columns_.label == Columns::last ? width - 1 : columns_.label.value_or(width);
  }

  bool is_ignored(std::size_t column, std::size_t width) const {
    if (columns_.ignored.empty()) return false;
    return columns_.is_ignored(column) ||
           (column + 1 == width && columns_.is_ignored(Columns::last));
  }

  /// For a table whose numbers have not shown their mark yet.
  void learn_decimal_mark(std::string_view cell, std::size_t column) {
    if (std::ranges::none_of(cell, [](char c) { return c == '.' || c == ','; })) return;
    decimal_ = decimal_mark_of(cell);
    if (decimal_ != Decimal::automatic || !parse_number(cell, Decimal::automatic)) return;
    const bool has_comma = cell.find(',') != std::string_view::npos;
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    if (has_comma && delimiter_ != ';') {
      reject("column {}: the comma in {} may mark decimals or thousands; use {} or {}", column + 1,
             excerpt(cell), option_named("decimal", "comma"), option_named("decimal", "point"));
    }
    decimal_ = has_comma ? Decimal::comma : Decimal::point;
  }

  double parse_cell(std::string_view cell, std::size_t column, std::size_t width) const {
    try {
      return parse_value(cell, decimal_, "column", column + 1);
    } catch (const InputError& error) {
      const bool could_be_label = rows_seen_ == header_.rows + 1 &&
                                  (column <= 1 || column + 1 == width) &&
                                  !parse_number(cell, Decimal::automatic);
      if (!could_be_label) throw;
      reject("{}; if it is the label, use {}", error.diagnostic(),
             option_named("label_column", std::to_string(column + 1)));
    }
  }

  LineReader& lines_;
  char delimiter_;
  CellSplitter splitter_;
  TableHeader header_;
  Decimal decimal_;
  bool refuses_summary_;
  Columns columns_;
  std::size_t rows_seen_ = 0;
  std::size_t series_seen_ = 0;
  bool has_summary_word_ = false;
  bool ends_with_summary_ = false;
  std::string storage_;
};

}  // namespace

std::unique_ptr<RowParser> open_table(LineReader& lines, const ReadOptions& options) {
  const TableSample sample = sample_table(lines);
  lines.release();
  return std::make_unique<TableParser>(lines, sample, options);
}

}  // namespace shapejit::datasets
