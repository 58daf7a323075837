#pragma once

#include <string>
#include <vector>

#include "read/cells.hpp"

namespace shapejit::read {

/// How the rows of a table are spelled.
class Dialect {
 public:
  explicit Dialect(const std::vector<std::string>& records);

  /// The record as plain cells between delimiters, valid until the next call. Empty if it is a
  /// comment, a message among a serial monitor's values, or a part of a row that goes on.
  std::string_view plain(std::string_view record);

  char delimiter = ',';
  bool has_stamps = false;         ///< A serial monitor's "14:02:00.050 -> ".
  std::vector<std::string> names;  ///< Where the lines are like "x:0.1 y:0.2".

 private:
  std::string_view row_of_pairs(std::string_view stamp, std::string_view record);

  bool ends_with_semicolon_ = false;
  std::size_t width_ = 0;           ///< The most values on a line with a stamp or with names.
  std::vector<std::string> cells_;  ///< Of the row so far: its stamp, and one for each name.
  std::string row_;
};

}  // namespace shapejit::read
