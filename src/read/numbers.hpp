#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "shapejit/dataset.hpp"

namespace shapejit::read {

using Decimal = ReadOptions::Decimal;

/// Without the blanks around it, no-break spaces included.
std::string_view stripped(std::string_view text);
/// Removes the first word from stripped text and returns it.
std::string_view take_word(std::string_view& text);

/// Whether the stripped text stands for a missing value: nothing, "?", "NaN", "NA" and the like.
bool is_missing(std::string_view text);

/// The number that stripped text spells with this decimal mark, which may be infinite. Digits may
/// be grouped in threes. Decimal::automatic takes either mark.
std::optional<double> parse_number(std::string_view text, Decimal decimal = Decimal::automatic);

/// The mark that a number shows, or automatic if it has none or reads either way, as "1,234" does.
Decimal decimal_mark_of(std::string_view text);

/// A number without its groups, and with a point. What is not understood stays, or becomes nothing.
std::string respelled(std::string_view text, Decimal decimal);

/// A value of a series: finite, or NaN where it is missing. For anything else it throws an
/// InputError that names the place as `noun` and `position`, such as "column 3".
double parse_value(std::string_view text, Decimal decimal, std::string_view noun,
                   std::size_t position);

/// The quick way: takes numbers in the usual spelling from the front of a list, each with its
/// separator, until there are `most` or another cell comes. Returns how many it has appended.
std::size_t take_plain_values(std::string_view& list, char separator, Decimal decimal,
                              std::vector<double>& values, std::size_t most = SIZE_MAX);

/// Appends the values of a list with commas, as .ts and .arff files have them.
void append_values(std::string_view list, std::vector<double>& values);

}  // namespace shapejit::read
