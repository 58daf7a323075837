#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "read/lines.hpp"

namespace shapejit::read {

using Cells = std::span<const std::string_view>;

enum class Quoting {
  csv,   ///< Double quotes, doubled inside.
  arff,  ///< Single or double quotes, with backslash escapes inside.
};

/// Cuts lines into cells. The delimiter ' ' stands for any run of spaces and tabs.
class CellSplitter {
 public:
  CellSplitter(char delimiter, Quoting quoting) : delimiter_(delimiter), quoting_(quoting) {}

  /// The cells, stripped and unquoted, up to the last that is not empty. They are valid as long as
  /// the line is, and until the next call.
  Cells split(std::string_view line);

 private:
  bool is_delimiter(char c) const { return c == delimiter_ || (delimiter_ == ' ' && c == '\t'); }
  bool take_quoted(std::string_view& rest);

  char delimiter_;
  Quoting quoting_;
  std::vector<std::string_view> cells_;
  std::string unquoted_;
};

/// The next row of a table: a line, or several in `storage` if a quoted cell has line breaks.
std::optional<std::string_view> next_record(Lines& lines, std::string& storage);

}  // namespace shapejit::read
