#pragma once

#include <optional>
#include <string_view>

#include "shapejit/dataset.hpp"

namespace shapejit::datasets {

using Decimal = ReadOptions::Decimal;

/// Without the blanks around it, no-break spaces included.
std::string_view stripped(std::string_view text);

/// Whether the stripped text stands for a missing value: nothing, "?", "NaN", "NA" and the like.
bool is_missing(std::string_view text);

/// The number that stripped text spells with this decimal mark, which may be infinite. Digits may
/// be grouped in threes. Decimal::automatic takes either mark.
std::optional<double> parse_number(std::string_view text, Decimal decimal);

/// The decimal mark that a number shows, or automatic if it has none or could be read either way,
/// as "1,234" can.
Decimal decimal_mark_of(std::string_view text);

/// A value of a series: finite, or NaN where it is missing. For anything else it throws an
/// InputError that names the place as `noun` and `position`, such as "column 3".
double parse_value(std::string_view text, Decimal decimal, std::string_view noun,
                   std::size_t position);

/// Reads a table's cells with its decimal mark, which the first number that shows one settles.
class CellReader {
 public:
  CellReader(Decimal decimal, char delimiter) : decimal_(decimal), delimiter_(delimiter) {}

  Decimal decimal() const { return decimal_; }
  /// Shows it a value before any is read.
  void preview(std::string_view cell);
  /// As parse_value.
  double value(std::string_view cell, std::size_t column);
  /// A label that is a number, without what from_chars would not understand.
  void respell(std::string& label) const;

 private:
  Decimal decimal_;
  char delimiter_;
};

/// Reads a finite number in the usual spelling, with a point. Returns its end, or null.
const char* read_decimal(const char* first, const char* end, double& value);

/// The quick way for a list of nothing but numbers in the usual spelling and "NaN". For any other
/// it returns false, and may have appended some.
bool append_plain_values(std::string_view list, char separator, Decimal decimal,
                         std::vector<double>& values);

/// Appends the values of a list with commas, as .ts and .arff files have them.
void append_values(std::string_view list, std::vector<double>& values);

}  // namespace shapejit::datasets
