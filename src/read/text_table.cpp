#include <algorithm>
#include <cmath>

#include "read/dialect.hpp"
#include "read/encoding.hpp"
#include "read/names.hpp"
#include "read/numbers.hpp"
#include "read/table.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {
namespace {

/// A hundred rows that are mostly digits, with the settings above them, and the comment before
/// those.
TextRow first_records(Lines& lines, std::string& comment) {
  TextRow records;
  std::string storage;
  std::size_t bytes = 0;
  std::size_t numeric = 0;
  std::optional<Deadline> deadline;
  while (numeric < 100 && records.size() < 1000 && bytes < (records.size() < 4 ? 16U : 1U) << 18) {
    if (deadline && !lines.arrives_by(*deadline)) break;
    const auto record = next_record(lines, storage);
    if (!record) break;
    if (record->starts_with("# ") || record->starts_with("% ")) {
      if (records.empty()) comment = record->substr(2);
      continue;
    }
    bytes += records.emplace_back(*record).size();
    const std::string_view start = record->substr(0, 512);
    const auto digits = std::ranges::count_if(start, [](char c) { return c >= '0' && c <= '9'; });
    const auto letters = std::ranges::count_if(start, [](char c) { return c >= 'A'; });
    if (2 * digits > letters) ++numeric;
    // On a pipe, data must not wait long for more.
    if (!deadline && (digits > 2 * letters || records.size() > 1))
      deadline = after_milliseconds(300);
  }
  lines.rewind();
  return records;
}

class TextTable : public Table {
 public:
  TextTable(Lines& lines, const TextRow& records, std::string_view comment,
            const ReadOptions& options)
      : Table(lines),
        lines_(lines),
        dialect_(records),
        splitter_(dialect_.delimiter, Quoting::csv),
        decimal_(options.decimal) {
    for (Dialect ahead = dialect_; const std::string& record : records) {
      const Cells cells = splitter_.split(ahead.plain(record));
      if (!cells.empty()) sample.emplace_back(cells.begin(), cells.end());
    }
    if (!dialect_.names.empty()) {
      if (dialect_.has_stamps) names.emplace_back("time");
      for (const std::string& name : dialect_.names) names.push_back(to_utf8(name));
    } else if (!sample.empty()) {
      const bool has_steps = options.layout > ReadOptions::Layout::rows;
      take_header(has_steps ? header_of_steps(sample, options) : header_of_series(sample, options));
      if (has_steps && names.empty() && options.header != ReadOptions::Header::absent)
        take_names_from(comment);
    }
    lines.release();
  }

  void set_aside(std::vector<std::size_t> columns) override {
    aside_ = std::move(columns);
    for (const TextRow& row : sample) {
      for (std::size_t i = 0; i < row.size() && decimal_ == Decimal::automatic; ++i) {
        if (is_value(i, row.size()) && has_mark(row[i])) decimal_ = decimal_mark_of(row[i]);
      }
    }
  }

  bool next(std::vector<double>& values) override {
    const std::size_t before = values.size();
    while (const auto found = next_record(lines_, storage_)) {
      const std::string_view record = dialect_.plain(*found);
      if (to_skip_ == 0 && record != header_record_ && read_plain(record, values)) return true;
      values.resize(before);
      cells_ = splitter_.split(record);
      // The header comes again in files that were joined.
      const bool is_header = !cells_.empty() && std::ranges::equal(cells_, header_);
      if (is_header) header_record_ = record;
      if (!cells_.empty() && to_skip_ > 0) {
        --to_skip_;
      } else if (!cells_.empty() && !is_header) {
        read_cells(values);
        return true;
      }
    }
    return false;
  }

  std::string_view text(std::size_t column) override {
    if (column == last_column) column = cells_.size() - 1;
    return column < cells_.size() ? cells_[column] : std::string_view();
  }

  /// The first number that shows a decimal mark settles it.
  double number(std::size_t column) override {
    const std::string_view cell = TextTable::text(column);
    if (decimal_ == Decimal::automatic && has_mark(cell) && parse_number(cell)) {
      decimal_ = decimal_mark_of(cell);
      const bool has_comma = cell.find(',') != std::string_view::npos;
      // Semicolons are what spreadsheets write where the comma is the decimal mark.
      if (decimal_ == Decimal::automatic && has_comma && dialect_.delimiter != ';')
        reject("column {}: the comma in {} may mark decimals or thousands; use {} or {}",
               column + 1, excerpt(cell), option_named("decimal", "comma"),
               option_named("decimal", "point"));
      if (decimal_ == Decimal::automatic) decimal_ = has_comma ? Decimal::comma : Decimal::point;
    }
    return parse_value(cell, decimal_, "column", column + 1);
  }

  std::string label(std::size_t column) override {
    const std::string_view cell = text(column);
    const Decimal mark = decimal_ == Decimal::automatic ? Decimal::comma : decimal_;
    const bool is_odd = cell.find_first_of(decimal_ == Decimal::comma ? ".," : ",") < cell.size();
    return is_odd && parse_number(cell, mark) ? respelled(cell, mark) : std::string(cell);
  }

 private:
  static bool has_mark(std::string_view cell) { return cell.find_first_of(".,") < cell.size(); }

  void take_header(const Header& header) {
    if (header.names) header_ = sample[*header.names];
    if (header.names && *header.names + 1 < header.rows) units = sample[*header.names + 1];
    for (const std::string& name : header_)
      names.push_back(to_utf8(names.empty() && name.starts_with('#') ? name.substr(1) : name));
    to_skip_ = header.rows;
    sample.erase(sample.begin(), sample.begin() + static_cast<std::ptrdiff_t>(header.rows));
    const auto is_one_wider = [&](const TextRow& row) { return row.size() == names.size() + 1; };
    if (names.empty() || 2 * std::ranges::count_if(sample, is_one_wider) <= std::ssize(sample))
      return;
    // R leaves the column of row names out of its header, and a row of times has no label.
    const std::size_t firsts = distinct_in(sample, 0);
    const std::size_t lasts = distinct_in(sample, last_column);
    if (parse_number(names[0]) && 2 * std::min(firsts, lasts) <= sample.size()) {
      names.emplace(firsts <= lasts ? names.begin() : names.end(), "label");
    } else if (firsts == sample.size() && are_whole(sample, 0)) {
      names.emplace(names.begin());
    }
  }

  /// NumPy and gnuplot write the header as a comment. Between spaces, it could be any sentence.
  void take_names_from(std::string_view comment) {
    const Cells cells = splitter_.split(comment);
    if (sample.empty() || cells.size() != sample.back().size() || cells.size() < 2 ||
        std::ranges::count(cells, Kind::text, kind_of) != std::ssize(cells) ||
        (dialect_.delimiter == ' ' && !is_time_name(cells[0])))
      return;
    for (const std::string_view cell : cells) names.push_back(to_utf8(cell));
  }

  bool is_value(std::size_t column, std::size_t width) const {
    return !std::ranges::binary_search(aside_, column) &&
           (column + 1 < width || aside_.empty() || aside_.back() != last_column);
  }

  /// The usual row, of plain numbers and simple cells, is read in one pass.
  bool read_plain(std::string_view rest, std::vector<double>& values) {
    const char delimiter = dialect_.delimiter;
    const std::size_t before = values.size();
    std::size_t column = 0;
    for (const std::size_t aside : aside_) {
      if (aside > column)
        column += take_plain_values(rest, delimiter, decimal_, values, aside - column);
      if (column != aside || rest.empty()) return false;
      const std::size_t quotes = rest[0] == '"' ? 1 : 0;
      const std::string_view cell =
          rest.substr(quotes, rest.find(quotes > 0 ? '"' : delimiter, quotes) - quotes);
      const std::size_t end = cell.size() + 2 * quotes;
      const auto is_visible = [](char c) { return c > ' ' && c < 0x7f; };
      if (cell.empty() || !is_visible(cell.front()) || !is_visible(cell.back()) ||
          end > rest.size() || (end < rest.size() && rest[end] != delimiter) ||
          (delimiter == ' ' && cell.find('\t') < cell.size()))
        return false;
      if (plain_cells_.size() <= column) plain_cells_.resize(column + 1);
      plain_cells_[column++] = cell;
      rest.remove_prefix(std::min(rest.size(), end + 1));
    }
    if (!rest.empty()) column += take_plain_values(rest, delimiter, decimal_, values);
    cells_ = plain_cells_;
    return rest.empty() && values.size() > before &&
           column <= (names.empty() ? limits::max_columns : names.size());
  }

  void read_cells(std::vector<double>& values) {
    if (!names.empty() && cells_.size() > names.size())
      reject("the row has {} cells, but the header has {}", cells_.size(), names.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (is_value(i, cells_.size())) values.push_back(TextTable::number(i));
    }
  }

  Lines& lines_;
  Dialect dialect_;
  CellSplitter splitter_;
  Decimal decimal_;
  TextRow header_;  ///< As the file has it.
  std::string header_record_;
  std::size_t to_skip_ = 0;
  std::vector<std::size_t> aside_;
  Cells cells_;
  std::vector<std::string_view> plain_cells_;
  std::string storage_;
};

}  // namespace

std::unique_ptr<Table> open_text_table(Lines& lines, const ReadOptions& options) {
  std::string comment;
  const TextRow records = first_records(lines, comment);
  return std::make_unique<TextTable>(lines, records, comment, options);
}

}  // namespace shapejit::read
