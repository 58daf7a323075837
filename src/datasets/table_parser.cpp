// Tables with one series a row: the UCR archive's, and those that spreadsheets save.
#include <algorithm>
#include <array>
#include <cmath>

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
        reader_(options.decimal, sample.delimiter),
        refuses_summary_(options.label_column.empty() && !options.to_predict) {
    const auto series = std::span(sample.rows).subspan(header_.rows);
    name_the_row_names(header_.names, series);
    if (!series.empty())
      columns_ = recognize_columns(header_.names, series, options, lines.file().name());
    channel_names_ = columns_.channel_names;
    for (const TextRow& row : series) {
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (i != label_in(row.size()) && !is_ignored(i, row.size())) reader_.preview(row[i]);
      }
    }
    for (std::size_t i = 0, width = header_.names.size(); i < width; ++i) {
      if (channel_names_.empty() && i != label_in(width) && !is_ignored(i, width))
        point_names_.push_back(header_.names[i]);
    }
    if (!columns_.label) return;
    const bool is_named = *columns_.label < header_.names.size() &&
                          !header_.names[*columns_.label].empty() &&
                          !parse_finite(header_.names[*columns_.label]);
    label_column_ = is_named                           ? header_.names[*columns_.label]
                    : *columns_.label == Columns::last ? "last"
                                                       : std::to_string(*columns_.label + 1);
    if (options.label_column.empty() && !is_label_name(label_column_))
      label_kind_ = LabelKind::guessed;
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
      if (!columns_.channel_of.empty()) sort_into_channels(row);
      reader_.respell(row.label);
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
    if (!append_plain_values(record.substr(end + 1), delimiter_, reader_.decimal(), row.values))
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
      row.values.push_back(parse_cell(cells[i], i, cells.size()));
    }
    if (label < cells.size()) row.label = cells[label];
  }

  void sort_into_channels(Row& row) const {
    std::vector<double> cells = std::exchange(row.values, {});
    cells.resize(columns_.channel_of.size(), NAN);
    for (row.channels = 0; row.channels < channel_names_.size(); ++row.channels) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        if (columns_.channel_of[i] == row.channels) row.values.push_back(cells[i]);
      }
    }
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

  double parse_cell(std::string_view cell, std::size_t column, std::size_t width) {
    try {
      return reader_.value(cell, column);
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
  CellReader reader_;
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
