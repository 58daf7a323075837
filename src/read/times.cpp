#include "read/times.hpp"

#include <algorithm>
#include <chrono>
#include <clocale>
#include <cmath>
#include <ctime>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "read/encoding.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::read {
namespace {

constexpr double day = 86'400;
constexpr std::string_view digits = "0123456789";

/// The first three have twins with the month first.
constexpr std::array month_first{"%m/%d/%Y", "%m/%d/%y", "%m-%d-%Y"};
constexpr std::array date_formats{
    "%d/%m/%Y",    "%d/%m/%y",    "%d-%m-%Y",  "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",  "%d.%m.%Y",
    "%d.%m.%y",    "%Y%m%dT%H%M", "%Y-%b-%d",  "%Y %b %d", "%Y/%b/%d", "%d %b %Y",  "%d %b %y",
    "%d-%b-%Y",    "%d-%b-%y",    "%d/%b/%Y",  "%d/%b/%y", "%d.%b.%Y", "%d. %b %Y", "%d %b, %Y",
    "%d %b. %Y",   "%d %bt %Y",   "%b %d, %Y", "%b %d %Y", "%b-%d-%Y", "%b/%d/%Y",  "%b. %d, %Y",
    "%bt. %d, %Y", "%bt %d, %Y",  "%b %d, %y", "%b %d",    "%d %b",    "%Y-%m"};
constexpr std::array zone_formats{"%z", "z", "UTC", "GMT", "UTC%z", "GMT%z"};

/// Takes what strptime understands from the front of `text`, whatever the process's locale.
bool take_fields(std::string_view& text, const char* format, std::tm& fields) {
  static const locale_t english = newlocale(LC_ALL_MASK, "C", nullptr);
  std::array<char, 80> copy{};
  text.copy(copy.data(), copy.size() - 1);
  const char* const end = strptime_l(copy.data(), format, &fields, english);
  if (end != nullptr) text.remove_prefix(end - copy.data());
  return end != nullptr;
}

std::optional<double> seconds_at(const std::tm& at) {
  const auto date = std::chrono::year(at.tm_year + 1900) / (at.tm_mon + 1) / at.tm_mday;
  if (!date.ok() || at.tm_year < -900) return std::nullopt;
  return day * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
         static_cast<double>(3600 * at.tm_hour + 60 * at.tm_min + at.tm_sec - at.tm_gmtoff);
}

bool skip(std::string_view& text, std::string_view signs) {
  const bool found = !text.empty() && std::ranges::find(signs, text[0]) != signs.end();
  if (found) text.remove_prefix(1);
  return found;
}

/// The digits at the front. `scale` gets ten to the power of their count.
double take_digits(std::string_view& text, double& scale) {
  std::uint64_t value = 0;
  std::uint64_t power = 1;
  std::size_t size = 0;
  for (; size < std::min<std::size_t>(text.size(), 18) && text[size] >= '0' && text[size] <= '9';
       power *= 10)
    value = 10 * value + (text[size++] - '0');
  text.remove_prefix(size);
  scale = static_cast<double>(static_cast<std::int64_t>(power));
  return static_cast<double>(static_cast<std::int64_t>(value));
}

/// strptime knows none.
double take_fraction(std::string_view& text) {
  double scale = 1;
  const double value = skip(text, ".,") ? take_digits(text, scale) : 0;
  return value / scale;
}

/// "8:00", "8:00:00.25" or "8:00 PM"; or minutes and seconds, if two fields have a fraction. Not by
/// strptime, as elapsed hours go on beyond 23. NaN if it is none.
[[gnu::flatten]] double take_clock(std::string_view& text, double& period) {
  double scale = 0;
  const double first = take_digits(text, scale);
  if (scale == 1 || scale > 1e9 || !skip(text, ":")) return NAN;
  const double second = take_digits(text, scale);
  if (scale != 100 || second > 59) return NAN;
  period = text.starts_with('.') || text.starts_with(',') ? 3600 : day;
  if (period != day) return 60 * first + second + take_fraction(text);
  double third = skip(text, ":") ? take_digits(text, scale) : 0;
  if (scale == 1 || third > 60) return NAN;
  third += take_fraction(text);
  skip(text, " ");
  const std::string half = text.size() < 2 ? "" : lowered(text.substr(0, 2));
  if (half != "am" && half != "pm") return 3600 * first + 60 * second + third;
  text.remove_prefix(2);
  return 3600 * (std::fmod(first, 12) + (half == "pm" ? 12 : 0)) + 60 * second + third;
}

/// The seconds ahead of UTC, if that is all of the text.
std::optional<double> zone_of(std::string_view text) {
  if (text.empty() || text == "Z") return 0;
  // Go writes the zone's name after its offset.
  const std::size_t end = text.find_last_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (end >= 5 && end < text.size() && text[end] == ' ') text = text.substr(0, end);
  for (const char* format : zone_formats) {
    std::tm fields{};
    if (auto rest = trimmed(text); take_fields(rest, format, fields) && rest.empty())
      return fields.tm_gmtoff;
  }
  return std::nullopt;
}

/// With a user's format that goes as far as the seconds.
std::optional<double> parse_whole(std::string text, std::string format) {
  std::tm fields{.tm_mday = 1, .tm_year = 100};
  const std::size_t cut = format.find("%S") + 2;
  std::string_view rest = text;
  if (!take_fields(rest, format.substr(0, cut).c_str(), fields)) return std::nullopt;
  const std::size_t start = text.size() - rest.size();
  const std::size_t mark = format.find("%f", cut) - cut;
  if (mark <= 1) {
    text.replace(start, mark, ".");
    format.erase(cut, mark + 2);
  }
  rest = std::string_view(text).substr(start);
  const double fraction = mark <= 1 || cut == format.size() ? take_fraction(rest) : 0;
  rest = text.erase(start, text.size() - start - rest.size());
  if (!take_fields(rest, format.c_str(), fields)) return std::nullopt;
  const auto seconds = seconds_at(fields);
  const auto zone = zone_of(rest);
  return seconds && zone ? std::optional(*seconds + fraction - *zone) : std::nullopt;
}

}  // namespace

Clock::Clock(const std::string& format) : parsers_{{{false, format}, {true, format}}} {}

bool Clock::Parser::find_date(std::string_view text) {
  std::string_view start = text;
  if (std::tm ignored{}; format.empty() && text[0] > '9' && take_fields(start, "%a", ignored))
    start.remove_prefix(std::min(start.size(), start.find_first_not_of(", ")));
  for (std::size_t i = 0; i < (format.empty() ? date_formats.size() : 1); ++i) {
    const bool has_twin = format.empty() && i < month_first.size();
    const char* const spelled = !format.empty()              ? format.c_str()
                                : has_twin && is_month_first ? month_first[i]
                                                             : date_formats[i];
    const std::string_view tried = spelled;
    std::tm fields{.tm_mday = 1, .tm_year = 100};
    std::string_view rest = start;
    if (!take_fields(rest, spelled, fields)) continue;
    // Otherwise the date would end inside a number, or take an hour for its year.
    const bool is_cut = !rest.empty() && !tried.ends_with('M') &&
                        (digits.find(rest[0]) < 10 || (rest[0] == ':' && !tried.ends_with('Y')));
    const auto seconds = seconds_at(fields);
    if (is_cut || !seconds) continue;
    date = {*seconds, 0, has_twin ? spelled : nullptr};
    date_text = text.substr(0, text.size() - rest.size());
    has_year = tried.find_first_of("Yy") != std::string_view::npos || !format.empty();
    return true;
  }
  return false;
}

std::optional<Clock::Stamp> Clock::Parser::parse(std::string_view text) {
  if (!format.empty() && format.find("%S") != std::string::npos) {
    const auto seconds = parse_whole(std::string(text), format);
    return seconds ? std::optional(Stamp{*seconds}) : std::nullopt;
  }
  if (text.empty() || text.size() > 60) return std::nullopt;
  const bool is_known = !date_text.empty() && text.starts_with(date_text) &&
                        text.size() > date_text.size() && (text[date_text.size()] & 0xf0) != '0';
  Stamp stamp;
  std::string_view rest = text;
  double clock = format.empty() && !is_known ? take_clock(rest, stamp.period) : NAN;
  if (std::isnan(clock)) {
    if (!is_known && !find_date(text)) return std::nullopt;
    stamp = date;
    rest = text.substr(date_text.size());
    if (rest.empty()) return has_year ? std::optional(stamp) : std::nullopt;
    double period = day;
    if (skip(rest, " Tt_:,")) {
      skip(rest, " ");
      clock = take_clock(rest, period);
    } else if (date_text.size() == 13) {  // 20260301T0800 has only its seconds left.
      const double whole = take_digits(rest, period);
      clock = whole + take_fraction(rest);
    }
    if (std::isnan(clock) || period == 3600) return std::nullopt;
    // ctime has the year last.
    if (const std::size_t at = std::max<std::size_t>(rest.size(), 4) - 4; !has_year) {
      const auto year = parse_unsigned(rest.substr(at));
      if (year > 999 && (at == 0 || rest[at - 1] == ' '))
        return Parser{false}.parse(
            fmt::format("{} {}{}", date_text, *year,
                        trimmed(text.substr(0, text.size() - 4)).substr(date_text.size())));
    }
  }
  const auto zone = zone_of(rest);
  stamp.seconds += clock - zone.value_or(0);
  return zone ? std::optional(stamp) : std::nullopt;
}

std::optional<double> Clock::preview(std::string_view text) {
  if (text.find_first_of(digits) == std::string_view::npos) return std::nullopt;
  const auto first = parsers_[0].parse(text);
  if (first && first->ambiguous == nullptr) return first->seconds;
  const bool may_differ = text.substr(0, 3).find_first_of("/-") != std::string_view::npos;
  const auto second = may_differ ? parsers_[1].parse(text) : std::nullopt;
  if (!order_ && first.has_value() != second.has_value()) order_ = first ? 0 : 1;
  return first ? first->seconds : second ? std::optional(second->seconds) : std::nullopt;
}

/// The order matters only from the second date on. Then it shows, if the rows go on into the next
/// day.
std::optional<Clock::Stamp> Clock::read_in_either_order(std::string_view text) {
  const auto first = parsers_[0].parse(text);
  if (first && first->ambiguous == nullptr) return first;
  const auto second = parsers_[1].parse(text);
  if (!first && !second) return std::nullopt;
  order_ = first ? 0 : 1;
  if (first && second) {
    const double shift = std::round(second->seconds - first->seconds);
    if (!shift_) shift_ = shift;
    if (shift == shift_) {
      order_.reset();
      return first;
    }
    order_ = std::abs(first->seconds - last_) < day ? 0 : 1;
    if (order_ == 1 && std::abs(second->seconds - *shift_ - last_) >= day)
      reject("the date {} may begin with the day or with the month; use {} or {}", excerpt(text),
             option_named("time_format", first->ambiguous),
             option_named("time_format", second->ambiguous));
  }
  if (order_ == 1) offset_ -= shift_.value_or(0);
  return order_ == 0 ? first : second;
}

std::optional<double> Clock::read(std::string_view text) {
  const auto stamp = order_ ? parsers_[*order_].parse(text) : read_in_either_order(text);
  if (!stamp) return std::nullopt;
  if (stamp->seconds < std::exchange(last_, stamp->seconds) - 0.9 * stamp->period)
    offset_ += stamp->period;
  return stamp->seconds + offset_;
}

double seconds_in(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{" s sec secs second seconds ", 1},
       {" ms msec millis millisecond milliseconds ", 1e-3},
       {" us µs μs usec micros microsecond microseconds ", 1e-6},
       {" ns nsec nanos nanosecond nanoseconds ", 1e-9},
       {" m min mins minute minutes ", 60},
       {" h hr hour hours ", 3600},
       {" d day days ", day}}};
  for (const auto& [names, seconds] : units) {
    if (names.find(" " + lowered(unit) + " ") != std::string_view::npos) return seconds;
  }
  return 0;
}

double unit_of_epoch(double time) {
  for (const double unit : {1.0, 1e-3, 1e-6, 1e-9}) {
    if (time * unit > 9.4e8 && time * unit < 2.6e9) return unit;
  }
  return 0;
}

double parse_duration(std::string_view text) {
  const std::size_t end = text.find_last_of("0123456789.") + 1;
  const double unit = end == text.size() ? 1 : seconds_in(text.substr(end));
  if (const double seconds = parse_finite(text.substr(0, end)).value_or(0) * unit; seconds > 0)
    return seconds;
  reject("'{}' is not a positive number, or a time such as 500ms, 10s, 5m or 2h", text);
}

}  // namespace shapejit::read

std::vector<double> shapejit::seconds_of(std::span<const std::string> times) {
  read::Clock clock;
  std::vector<double> seconds;
  if (!std::ranges::all_of(times, [&](auto& text) { return clock.preview(text).has_value(); }))
    return {};
  for (const std::string& text : times) seconds.push_back(clock.read(text).value_or(NAN));
  return seconds;
}
