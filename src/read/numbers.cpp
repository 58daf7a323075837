#include "read/numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "read/encoding.hpp"

namespace shapejit::read {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// The size of the sign between groups of digits that the text begins with, or 0.
std::size_t group_separator_size(std::string_view text, char other_mark) {
  for (const std::string_view sign : {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019", "\xa0"}) {
    if (text.starts_with(sign)) return sign.size();
  }
  return text.starts_with(other_mark) ? 1 : 0;
}

/// Returns the number's end, or null. With no mark known, it ends at the first.
const char* read_number(std::string_view text, Decimal decimal, double& value) {
  const char mark = decimal == Decimal::point ? '.' : decimal == Decimal::comma ? ',' : '\n';
  const auto [end, error] = fast_float::from_chars_advanced(
      text.data(), text.data() + text.size(), value,
      fast_float::parse_options(fast_float::chars_format::general, mark));
  return error == std::errc::invalid_argument ? nullptr : end;
}

[[gnu::flatten]] bool is_plain_number(std::string_view text, Decimal decimal, double& value) {
  return !text.empty() && read_number(text, decimal, value) == text.data() + text.size();
}

}  // namespace

std::string respelled(std::string_view text, Decimal decimal) {
  const char mark = decimal == Decimal::comma ? ',' : '.';
  const char other_mark = decimal == Decimal::comma ? '.' : ',';
  const auto leading_digits = [&text] {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  };
  std::string plain;
  for (const std::string_view sign : {"+", "-", "\u2212"}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    if (text.starts_with('-')) return {};
    if (sign != "+") plain = "-";
    break;
  }
  const bool can_be_grouped = leading_digits() >= 1 && leading_digits() <= 3 && text[0] != '0';
  while (true) {
    plain += text.substr(0, leading_digits());
    text.remove_prefix(leading_digits());
    const std::size_t separator = group_separator_size(text, other_mark);
    if (separator == 0) break;
    text.remove_prefix(separator);
    if (!can_be_grouped || leading_digits() != 3) return {};
  }
  for (const char c : text) plain += c == mark ? '.' : c;
  return plain;
}

std::string_view stripped(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  text = trimmed(text);
  while (text.starts_with(no_break_space)) text = trimmed(text.substr(no_break_space.size()));
  while (text.ends_with(no_break_space)) {
    text = trimmed(text.substr(0, text.size() - no_break_space.size()));
  }
  return text;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = {
      text.begin(), std::ranges::find_if(text, [](char c) { return c == ' ' || c == '\t'; })};
  text = trimmed(text.substr(word.size()));
  return word;
}

bool is_missing(std::string_view text) {
  if (text.empty() || text == "?" || text == "NaN") return true;
  constexpr std::array<std::string_view, 8> words = {"nan",  "-nan", "na",   "n/a",
                                                     "#n/a", "<na>", "null", "none"};
  return text.size() <= 4 && std::ranges::find(words, lowered(text)) != words.end();
}

std::optional<double> parse_number(std::string_view text, Decimal decimal) {
  if (decimal == Decimal::automatic) {
    const auto number = parse_number(text, Decimal::point);
    return number ? number : parse_number(text, Decimal::comma);
  }
  double value = 0;
  const bool is_number = is_plain_number(text, decimal, value) ||
                         is_plain_number(respelled(text, decimal), Decimal::point, value);
  return is_number && !std::isnan(value) ? std::optional(value) : std::nullopt;
}

Decimal decimal_mark_of(std::string_view text) {
  const bool as_point = parse_number(text, Decimal::point).has_value();
  const bool as_comma = parse_number(text, Decimal::comma).has_value();
  if (as_point == as_comma) return Decimal::automatic;
  return as_point ? Decimal::point : Decimal::comma;
}

double parse_value(std::string_view text, Decimal decimal, std::string_view noun,
                   std::size_t position) {
  if (double value = 0; is_plain_number(text, decimal, value) && std::isfinite(value)) return value;
  text = stripped(text);
  if (is_missing(text)) return NAN;
  const auto number = parse_number(text, decimal);
  if (number && std::isfinite(*number)) return *number;
  const std::string place = fmt::format("{} {}: {}", noun, position, excerpt(text));
  if (number) reject("{} is infinite or too large, and values must be finite", place);
  if (parse_number(text, Decimal::automatic)) {
    reject("{} is not a number with a decimal {}, as the file's others are", place,
           decimal == Decimal::comma ? "comma" : "point");
  }
  reject("{} is not a number", place);
}

[[gnu::flatten]] std::size_t take_plain_values(std::string_view& list, char separator,
                                               Decimal decimal, std::vector<double>& values,
                                               std::size_t most) {
  const char* next = list.data();
  const char* const last = next + list.size();
  std::size_t count = 0;
  // Counts are read in half the time as such.
  for (std::uint32_t whole = 0; count < most && next != last; ++count) {
    const auto [end, error] = std::from_chars(next, last, whole);
    if (error != std::errc() || (end != last && *end != separator)) break;
    values.push_back(whole);
    next = end == last ? last : end + 1;
  }
  for (double value = 0; count < most && next != last; ++count) {
    const char* const end = read_number({next, last}, decimal, value);
    if (end == nullptr || std::isinf(value) || (end != last && *end != separator)) break;
    values.push_back(value);
    next = end == last ? last : end + 1;
  }
  list = {next, last};
  return count;
}

void append_values(std::string_view list, std::vector<double>& values) {
  const std::size_t before = values.size();
  const bool ends_with_gap = list.empty() || list.ends_with(',');
  while (take_plain_values(list, ',', Decimal::point, values), !list.empty()) {
    const std::string_view cell = list.substr(0, list.find(','));
    values.push_back(parse_value(cell, Decimal::point, "value", values.size() - before + 1));
    list.remove_prefix(std::min(list.size(), cell.size() + 1));
  }
  if (ends_with_gap) values.push_back(NAN);
}

}  // namespace shapejit::read
