#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace shapejit::read {

/// Reads the dates and times of day of one column, as seconds. docs/formats.md lists the spellings.
class Clock {
 public:
  /// As for strptime, with %f for a second's fraction. It may end after the date.
  explicit Clock(const std::string& format = "");

  /// Shows it a time before any is read. Returns its seconds, in whichever order fits.
  std::optional<double> preview(std::string_view text);
  /// Throws InputError where it matters, and nothing shows, whether the day or the month is first.
  std::optional<double> read(std::string_view text);

 private:
  struct Stamp {
    double seconds = 0;
    double period = 0;                ///< After which a time without a date starts again.
    const char* ambiguous = nullptr;  ///< The format, if it has a twin with the other order.
  };
  /// With the day first or with the month first.
  struct Parser {
    std::optional<Stamp> parse(std::string_view text);
    bool find_date(std::string_view text);

    bool is_month_first = false;
    std::string format;
    std::string date_text = {};  ///< The last, which the next row most likely has too.
    Stamp date = {};
    bool has_year = true;
  };

  std::optional<Stamp> read_in_either_order(std::string_view text);

  std::array<Parser, 2> parsers_;
  std::optional<std::size_t> order_;
  std::optional<double> shift_;  ///< What the other order adds to the first date.
  double offset_ = 0;
  double last_ = 0;
};

inline bool is_time(std::string_view text) {
  return Clock().preview(text).has_value();
}

/// The seconds of such as "ms", "millis" or "hours"; or 0.
double seconds_in(std::string_view unit);
/// Those of the unit in which this is a recent time since 1970; or 0.
double unit_of_epoch(double time);

/// The seconds of a positive number, or of such as "500ms", "10s" or "2h". Throws InputError.
double parse_duration(std::string_view text);

}  // namespace shapejit::read
