#include "read/cells.hpp"

#include "base/fail.hpp"
#include "read/numbers.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {
namespace {

bool is_visible_ascii(char c) {
  return c > ' ' && c < 0x7f;
}

char unescaped(char c) {
  return c == 'n' ? '\n' : c == 't' ? '\t' : c == 'r' ? '\r' : c;
}

/// Whether a quoted cell is open at the end of the line. A quote inside a cell, as in 5" disk,
/// opens none.
bool ends_inside_quotes(std::string_view line, bool inside) {
  constexpr std::string_view before_a_cell = ",;\t|\"";
  for (std::size_t at = line.find('"'); at != std::string_view::npos; at = line.find('"', at + 1)) {
    inside = !inside && (at == 0 || before_a_cell.find(line[at - 1]) != std::string_view::npos);
  }
  return inside;
}

}  // namespace

Cells CellSplitter::split(std::string_view line) {
  cells_.clear();
  unquoted_.clear();
  std::size_t filled = 0;
  while (!line.empty()) {
    const char first = line.front();
    if (first == ' ' || (first == '\t' && delimiter_ != '\t')) {
      line.remove_prefix(1);
      continue;
    }
    const bool is_quote = first == '"' || (first == '\'' && quoting_ == Quoting::arff);
    if (!is_quote || !take_quoted(line)) {
      std::size_t size = 0;
      while (size < line.size() && !is_delimiter(line[size])) ++size;
      const std::string_view cell = line.substr(0, size);
      const bool is_bare = size > 0 && is_visible_ascii(first) && is_visible_ascii(cell.back());
      cells_.push_back(is_bare ? cell : stripped(cell));
      line.remove_prefix(size);
    }
    if (!cells_.back().empty()) filled = cells_.size();
    if (cells_.size() > limits::max_columns) {
      reject("the row has more than the limit of {} columns", limits::max_columns);
    }
    if (!line.empty()) line.remove_prefix(1);
  }
  return Cells(cells_).first(filled);
}

/// Takes a cell only if its quotes enclose all of it. Otherwise they are part of its text.
bool CellSplitter::take_quoted(std::string_view& rest) {
  // With room for the whole line, no later cell moves the earlier ones.
  if (unquoted_.empty()) unquoted_.reserve(rest.size());
  const std::size_t start = unquoted_.size();
  const char quote = rest.front();
  std::size_t at = 1;
  bool is_closed = false;
  while (at < rest.size() && !is_closed) {
    const char c = rest[at++];
    if (c == '\\' && quoting_ == Quoting::arff && at < rest.size()) {
      unquoted_ += unescaped(rest[at++]);
    } else if (c != quote) {
      unquoted_ += c;
    } else if (rest.substr(at).starts_with(quote)) {
      unquoted_ += rest[at++];
    } else {
      is_closed = true;
    }
  }
  while (at < rest.size() && !is_delimiter(rest[at]) && (rest[at] == ' ' || rest[at] == '\t')) ++at;
  if (!is_closed || (at < rest.size() && !is_delimiter(rest[at]))) {
    unquoted_.resize(start);
    return false;
  }
  const std::string_view cell = stripped(std::string_view(unquoted_).substr(start));
  cells_.push_back(cell);
  rest.remove_prefix(at);
  return true;
}

std::optional<std::string_view> next_record(Lines& lines, std::string& storage) {
  auto line = lines.next();
  if (!line || line->starts_with("# ") || !ends_inside_quotes(*line, false)) return line;
  const std::size_t first_line = lines.line;
  storage = *line;
  constexpr int most_lines = 20;
  for (int count = 1; count < most_lines && (line = lines.next()); ++count) {
    storage += '\n';
    storage += *line;
    if (!ends_inside_quotes(*line, true)) return storage;
  }
  reject("the quote that was opened on line {} is not closed", first_line);
}

}  // namespace shapejit::read
