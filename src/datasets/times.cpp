#include "datasets/times.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/encoding.hpp"

namespace shapejit::datasets {
namespace {

constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                  "may",       "june",     "july",     "august",
                                                  "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};

/// Two digits are a year from 1969 to 2068, as in POSIX.
std::optional<double> midnight_of(int year, std::size_t year_digits, int month, int day) {
  if (year < 0 || (year_digits != 2 && year_digits != 4) || month < 1 || month > 12 || day < 1 ||
      day > 31)
    return std::nullopt;
  const int century = year_digits == 4 ? 0 : year < 69 ? 2000 : 1900;
  const std::chrono::year_month_day date = std::chrono::year(century + year) / month / day;
  if (!date.ok()) return std::nullopt;
  return 86'400.0 * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// By hand, since strptime knows no fractions of a second and would take most of a log's time.
struct TimeScanner {
  std::string_view rest;
  std::size_t digits = 0;  ///< Of the last number.

  int number() {
    int value = 0;
    for (digits = 0; digits < std::min<std::size_t>(rest.size(), 9) && rest[digits] >= '0' &&
                     rest[digits] <= '9';
         ++digits)
      value = 10 * value + (rest[digits] - '0');
    rest.remove_prefix(digits);
    return digits == 0 ? -1 : value;
  }

  /// The sign that it skipped, or 0.
  char skip(std::string_view signs) {
    const char sign =
        !rest.empty() && std::ranges::find(signs, rest[0]) != signs.end() ? rest[0] : '\0';
    rest.remove_prefix(sign != 0 ? 1 : 0);
    return sign;
  }

  void skip_gap() {
    for (int i = 0; i < 3; ++i) skip(" -/.,");
  }

  /// The number, from 1, of the name that three letters or more begin; or 0.
  int name(std::span<const std::string_view> names) {
    const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
    const std::string word = lowered({rest.begin(), std::ranges::find_if_not(rest, is_letter)});
    const auto found =
        std::ranges::find_if(names, [&](auto name) { return name.starts_with(word); });
    if (word.size() < 3 || found == names.end()) return 0;
    rest.remove_prefix(word.size());
    skip_gap();
    return static_cast<int>(found - names.begin()) + 1;
  }

  /// "1 Mar 2026", "March 1, 2026" or "2026-Mar-01", perhaps after a weekday.
  std::optional<double> date_in_words() {
    name(weekdays);
    int month = name(months);
    const int first = number();
    const bool year_first = digits == 4;
    skip_gap();
    if (month == 0) month = name(months);
    const int last = number();
    return year_first ? midnight_of(first, 4, month, last)
                      : midnight_of(last, digits, month, first);
  }

  std::optional<double> date_in_digits(int first, DayOrder order) {
    const bool year_first = digits == 4;
    const char sign = skip("-/.");
    const int second = number();
    if (sign == 0 || second < 1 || second > 31 || skip({&sign, 1}) == 0) return std::nullopt;
    const int third = number();
    if (year_first) return midnight_of(first, 4, second, third);
    if (first > 31 || (digits != 4 && (digits != 2 || sign == '-'))) return std::nullopt;
    if (sign == '.' || order == DayOrder::first) return midnight_of(third, digits, second, first);
    return order == DayOrder::unknown ? INFINITY : midnight_of(third, digits, first, second);
  }

  std::optional<double> clock(int hour) {
    const int minute = skip(":") != 0 ? number() : -1;
    if (hour < 0 || minute < 0 || minute > 59 || digits != 2) return std::nullopt;
    double second = skip(":") != 0 ? number() : 0;
    if (second < 0 || second > 60) return std::nullopt;
    if (skip(".,") != 0) {
      double fraction = number();
      for (std::size_t i = 0; i < digits; ++i) fraction /= 10;
      second += std::max(fraction, 0.0);
    }
    skip(" ");
    if (const char half = skip("APap"); half != 0 && skip("Mm") != 0)
      hour = hour % 12 + (half == 'P' || half == 'p' ? 12 : 0);
    if (rest == "Z" || rest == "UTC" || rest == "GMT") rest = {};
    int zone = 0;
    if (const char sign = skip("+-")) {
      zone = number();
      zone = digits == 4 ? zone / 100 * 60 + zone % 100
                         : zone % 100 * 60 + (skip(":") != 0 ? number() % 100 : 0);
      if (sign == '-') zone = -zone;
    }
    return 3600.0 * hour + 60.0 * (minute - zone) + second;
  }
};

}  // namespace

std::optional<double> parse_time(std::string_view text, DayOrder order) {
  TimeScanner scanner{text};
  const int first = scanner.number();
  const bool has_date = first < 0 || !scanner.rest.starts_with(':');
  std::optional<double> seconds;
  if (first >= 0) seconds = has_date ? scanner.date_in_digits(first, order) : scanner.clock(first);
  if (!seconds && has_date) seconds = (scanner = {text}).date_in_words();
  if (seconds && has_date && scanner.skip("T _:,") != 0) {
    scanner.skip(" ");
    const auto clock = scanner.clock(scanner.number());
    seconds = clock ? std::optional(*seconds + *clock) : std::nullopt;
  }
  if (!seconds || !scanner.rest.empty()) return std::nullopt;
  if (*seconds == INFINITY) {
    reject(
        "the date {} may begin with the day or with the month; write the year first, or use {} to "
        "keep the rows in the file's order",
        excerpt(text), option_named("time_column", "none"));
  }
  return seconds;
}

DayOrder day_order_of(std::string_view text) {
  const bool first = parse_time(text, DayOrder::first).has_value();
  if (first == parse_time(text, DayOrder::second).has_value()) return DayOrder::unknown;
  return first ? DayOrder::first : DayOrder::second;
}

bool is_time(std::string_view text) {
  return parse_time(text, DayOrder::first) || parse_time(text, DayOrder::second);
}

bool is_time_name(std::string_view name) {
  constexpr std::array<std::string_view, 8> names{"t",        "ts",   "time",     "timestamp",
                                                  "timestep", "date", "datetime", "seconds"};
  const std::string word = lowered(name.substr(0, name.find_first_of(" _([")));
  return std::ranges::find(names, word) != names.end() &&
         name.find_first_of("0123456789") == std::string_view::npos &&
         (word.size() > 2 || word.size() == name.size());
}

double parse_duration(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86'400}}};
  for (const auto& [unit, seconds] : units) {
    const auto count = text.ends_with(unit)
                           ? parse_finite(text.substr(0, text.size() - unit.size()))
                           : std::nullopt;
    if (count && *count > 0) return *count * seconds;
  }
  reject("'{}' is not a positive number, or a time such as 500ms, 10s, 5m or 2h", text);
}

}  // namespace shapejit::datasets
