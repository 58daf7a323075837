// Tables with one series a row: the UCR archive's, and those that spreadsheets save.
#include <algorithm>

#include "base/fail.hpp"
#include "io/cells.hpp"
#include "io/row_parser.hpp"
#include "io/table_columns.hpp"
#include "io/table_header.hpp"
#include "io/table_sample.hpp"

namespace shapejit::io {
namespace {

class TableParser : public RowParser {
 public:
  TableParser(LineReader& lines, const TableSample& sample, const ReadOptions& options)
      : lines_(lines),
        delimiter_(sample.delimiter),
        splitter_(sample.delimiter, Quoting::csv),
        header_(recognize_header(sample.rows, options)),
        decimal_(options.decimal) {
    const auto series = std::span(sample.rows).subspan(header_.rows);
    if (!series.empty()) columns_ = recognize_columns(header_.names, series, options);
    for (const TextRow& row : series) {
      for (std::size_t i = 0; i < row.size() && decimal_ == Decimal::automatic; ++i) {
        if (i != label_in(row.size()) && !is_ignored(i, row.size())) {
          decimal_ = decimal_mark_of(row[i]);
        }
      }
    }
  }

  bool parse(Row& row) override {
    const Cells cells = next_series();
    if (cells.empty()) return false;
    if (!header_.names.empty() && cells.size() > header_.names.size()) {
      reject("the row has {} cells, but the header has {}", cells.size(), header_.names.size());
    }
    const std::size_t label = label_in(cells.size());
    row.channels = 1;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (i == label || is_ignored(i, cells.size())) continue;
      if (decimal_ == Decimal::automatic) learn_decimal_mark(cells[i], i);
      row.values.push_back(parse_cell(cells[i], i, cells.size()));
    }
    if (label < cells.size()) row.label = cells[label];
    // A numeric label is the same label with either decimal mark.
    if (decimal_ != Decimal::point && decimal_mark_of(row.label) != Decimal::point &&
        parse_number(row.label, Decimal::comma) && row.label.find('.') == std::string::npos) {
      std::ranges::replace(row.label, ',', '.');
    }
    return true;
  }

 private:
  /// Empty at the end of the file. The header may come again in files that were joined.
  Cells next_series() {
    while (const auto record = next_record(lines_, storage_)) {
      if (is_table_comment(*record, delimiter_)) continue;
      const Cells cells = splitter_.split(*record);
      if (cells.empty() || rows_seen_++ < header_.rows) continue;
      if (!std::ranges::equal(cells, header_.names)) return cells;
    }
    return {};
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
      reject(
          "column {}: the comma in {} may mark decimals or thousands; use --decimal comma or "
          "--decimal point",
          column + 1, excerpt(cell));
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
      reject("{}; if it is the label, use --label-column {}", error.what(), column + 1);
    }
  }

  LineReader& lines_;
  char delimiter_;
  CellSplitter splitter_;
  TableHeader header_;
  Decimal decimal_;
  Columns columns_;
  std::size_t rows_seen_ = 0;
  std::string storage_;
};

}  // namespace

std::unique_ptr<RowParser> open_table(LineReader& lines, const ReadOptions& options) {
  const TableSample sample = sample_table(lines);
  lines.release();
  return std::make_unique<TableParser>(lines, sample, options);
}

}  // namespace shapejit::io
