#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace shapejit::datasets {

/// Where the day stands in a date such as 02/03/2015.
enum class DayOrder { unknown, first, second };

/// The seconds of a date, a date and a time, or a time of day. docs/formats.md lists the spellings.
/// Throws InputError for a date that needs the order, if that is unknown.
std::optional<double> parse_time(std::string_view text, DayOrder order);

/// What a date shows of the order, by a number above 12.
DayOrder day_order_of(std::string_view text);

/// Whether it is a date or a time of day in either order.
bool is_time(std::string_view text);

/// Such as "time", "Timestamp" or "time (s)".
bool is_time_name(std::string_view name);

/// A positive number, or seconds from such as "500ms", "10s", "5m", "2h" or "1d". Throws
/// InputError.
double parse_duration(std::string_view text);

}  // namespace shapejit::datasets
