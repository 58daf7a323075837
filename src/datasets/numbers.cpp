#include "datasets/numbers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/encoding.hpp"

namespace shapejit::datasets {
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

/// The number as from_chars wants it. What is not understood is left for from_chars to refuse.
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

}  // namespace

std::string_view stripped(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00a0";
  text = trimmed(text);
  while (text.starts_with(no_break_space)) text = trimmed(text.substr(no_break_space.size()));
  while (text.ends_with(no_break_space)) {
    text = trimmed(text.substr(0, text.size() - no_break_space.size()));
  }
  return text;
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
  const std::string plain = respelled(text, decimal);
  const char* last = plain.data() + plain.size();
  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), last, value);
  if (error == std::errc::invalid_argument || end != last || std::isnan(value)) return std::nullopt;
  if (error == std::errc()) return value;
  const std::size_t exponent = plain.find_first_of("eE");
  const bool is_tiny = exponent == std::string::npos
                           ? plain.find_first_of("123456789") > plain.find('.')
                           : plain[exponent + 1] == '-';
  return is_tiny ? 0.0 : std::numeric_limits<double>::infinity();
}

Decimal decimal_mark_of(std::string_view text) {
  const bool as_point = parse_number(text, Decimal::point).has_value();
  const bool as_comma = parse_number(text, Decimal::comma).has_value();
  if (as_point == as_comma) return Decimal::automatic;
  return as_point ? Decimal::point : Decimal::comma;
}

double parse_value(std::string_view text, Decimal decimal, std::string_view noun,
                   std::size_t position) {
  const char* first = std::to_address(text.begin());
  const char* last = first + text.size();
  double value = 0;
  if (decimal != Decimal::comma) {
    const char* end = read_decimal(first, last, value);
    if (end != nullptr && end == last) return value;
  } else if (std::array<char, 32> copy{}; text.size() <= copy.size()) {
    // A point is no decimal mark here, so it is swapped for a byte that ends the number.
    std::ranges::transform(text, copy.begin(), [](char c) {
      return c == ',' ? '.' : c == '.' ? '#' : c;
    });
    const char* copy_end = copy.data() + text.size();
    if (read_decimal(copy.data(), copy_end, value) == copy_end) return value;
  }

  text = stripped(text);
  if (is_missing(text)) return std::numeric_limits<double>::quiet_NaN();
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

void CellReader::preview(std::string_view cell) {
  if (decimal_ == Decimal::automatic && cell.find_first_of(".,") != std::string_view::npos)
    decimal_ = decimal_mark_of(cell);
}

double CellReader::value(std::string_view cell, std::size_t column) {
  preview(cell);
  if (decimal_ == Decimal::automatic && cell.find_first_of(".,") != std::string_view::npos &&
      parse_number(cell, decimal_)) {
    const bool has_comma = cell.find(',') != std::string_view::npos;
    // Semicolons are what spreadsheets write where the comma is the decimal mark.
    if (has_comma && delimiter_ != ';') {
      reject("column {}: the comma in {} may mark decimals or thousands; use {} or {}", column + 1,
             excerpt(cell), option_named("decimal", "comma"), option_named("decimal", "point"));
    }
    decimal_ = has_comma ? Decimal::comma : Decimal::point;
  }
  return parse_value(cell, decimal_, "column", column + 1);
}

void CellReader::respell(std::string& label) const {
  if (label.find_first_of(decimal_ == Decimal::comma ? ".," : ",") == std::string::npos) return;
  const Decimal mark = decimal_ == Decimal::automatic ? Decimal::comma : decimal_;
  if (parse_number(label, mark)) label = respelled(label, mark);
}

const char* read_decimal(const char* first, const char* end, double& value) {
  // Up to 15 digits and their power of ten are exact, so their quotient is rounded rightly.
  static constexpr std::array<double, 16> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool is_negative = first != end && *first == '-';
  const char* next = first + (is_negative ? 1 : 0);
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* const start = next;
    for (; next != end && is_digit(*next); ++next) digits = 10 * digits + (*next - '0');
    return next - start;
  };
  const std::ptrdiff_t whole = take_digits();
  std::ptrdiff_t decimals = 0;
  if (next != end && *next == '.') {
    ++next;
    decimals = take_digits();
  }
  if (whole > 0 && whole + decimals < std::ssize(powers) &&
      (next == end || (*next | 0x20) != 'e')) {
    value = std::copysign(static_cast<double>(static_cast<std::int64_t>(digits)) / powers[decimals],
                          is_negative ? -1 : 1);
    return next;
  }
  const auto [stop, error] = std::from_chars(first, end, value);
  return error == std::errc() && std::isfinite(value) ? stop : nullptr;
}

bool append_plain_values(std::string_view list, char separator, Decimal decimal,
                         std::vector<double>& values) {
  if (decimal == Decimal::comma) return false;
  if (decimal == Decimal::automatic && list.find('.') != std::string_view::npos) return false;
  const char* next = std::to_address(list.begin());
  const char* const last = next + list.size();
  while (next != last) {
    double value = 0;
    const char* end = read_decimal(next, last, value);
    if (end == nullptr && std::string_view(next, last).starts_with("NaN")) {
      value = std::numeric_limits<double>::quiet_NaN();
      end = next + 3;
    }
    if (end == nullptr || (end != last && *end != separator)) return false;
    values.push_back(value);
    next = end == last ? last : end + 1;
  }
  return true;
}

void append_values(std::string_view list, std::vector<double>& values) {
  const std::size_t before = values.size();
  const char* next = std::to_address(list.begin());
  const char* const last = next + list.size();
  while (true) {
    double value = 0;
    const char* end = read_decimal(next, last, value);
    if (end == nullptr || (end != last && *end != ',')) {
      end = std::find(next, last, ',');
      value = parse_value({next, end}, Decimal::point, "value", values.size() - before + 1);
    }
    values.push_back(value);
    if (end == last) return;
    next = end + 1;
  }
}

}  // namespace shapejit::datasets
