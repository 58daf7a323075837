// The .ts format of aeon and sktime: tags, then rows such as "1,2,3:4,5,6:label".
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/numbers.hpp"
#include "read/rows.hpp"
#include "read/times.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {
namespace {

bool parse_tag_flag(std::string_view tag, std::string_view word) {
  const std::string lower = lowered(word);
  if (lower != "true" && lower != "false") {
    reject("{} must be true or false, not {}", tag, excerpt(word));
  }
  return lower == "true";
}

std::size_t parse_tag_count(std::string_view tag, std::string_view word, std::size_t limit) {
  if (word.empty() || word.find_first_not_of("0123456789") != std::string_view::npos) {
    reject("{} must be a whole number, not {}", tag, excerpt(word));
  }
  const auto count = parse_unsigned(word);
  if (!count || *count > limit) reject("{} {} is over the limit of {}", tag, excerpt(word), limit);
  return *count;
}

/// Takes "(time,value),(time,value)" from the front, and puts the values in time order. Times may
/// hold colons and commas.
void take_stamped_values(std::string_view& rest, std::vector<double>& values) {
  std::vector<double> times;
  times.reserve(1024);
  Clock clock;
  for (std::size_t position = 1; !rest.empty() && !rest.starts_with(':'); ++position) {
    const std::size_t close = rest.find(')');
    const std::size_t comma = rest.substr(0, close).rfind(',');
    if (!rest.starts_with('(') || close == std::string_view::npos ||
        comma == std::string_view::npos) {
      reject("value {}: {} is not of the form (time,value)", position, excerpt(rest));
    }
    const std::string_view value = rest.substr(comma + 1, close - comma - 1);
    values.push_back(parse_value(value, Decimal::point, "value", position));
    std::string_view time = rest.substr(1, comma - 1);
    if (take_plain_values(time, ',', Decimal::point, times, 1) == 0)
      times.push_back(clock.read(trimmed(time)).value_or(NAN));
    rest.remove_prefix(close + 1);
    if (!rest.starts_with(',')) rest = trimmed(rest);
    if (rest.starts_with(',')) rest.remove_prefix(1);
    if (!rest.starts_with('(')) rest = trimmed(rest);
  }
  if (std::ranges::is_sorted(times) ||
      std::ranges::any_of(times, [](double t) { return std::isnan(t); }))
    return;
  const std::span own = std::span(values).last(times.size());
  std::multimap<double, double> sorted;
  for (std::size_t i = 0; i < own.size(); ++i) sorted.emplace(times[i], own[i]);
  std::ranges::transform(sorted, own.begin(), [](const auto& point) { return point.second; });
}

/// Takes one channel and the colon after it from the front.
void take_channel(std::string_view& rest, std::vector<double>& values) {
  if (rest.starts_with('(')) {
    take_stamped_values(rest, values);
  } else {
    std::string_view list = rest.substr(0, rest.find(':'));
    rest.remove_prefix(list.size());
    list = trimmed(list);
    if (list.ends_with(',')) list.remove_suffix(1);
    if (!list.empty()) append_values(list, values);
  }
  if (!rest.empty()) rest = trimmed(rest.substr(1));
}

class TsParser : public RowSource {
 public:
  explicit TsParser(Lines& lines) : lines_(lines) {
    while (auto line = lines_.next_statement()) {
      if (!line->starts_with('@')) reject("@data must come before the first series");
      const std::string_view tag = take_word(*line);
      if (lowered(tag) != "@data") {
        read_tag(tag, *line);
      } else if (line->empty() || line->starts_with('#') || line->starts_with('%')) {
        return;
      } else {
        reject("@data must be on a line of its own");
      }
    }
    reject("the file ends without @data");
  }

  bool next(Row& row) override {
    const auto line = lines_.next_statement();
    if (!line) return false;
    std::string_view rest = *line;
    if (!ends_with_labels_) ends_with_labels_ = ends_with_label(rest);
    if (*ends_with_labels_) row.label = take_label(rest);

    while (!rest.empty()) row.add_channel([&rest](auto& values) { take_channel(rest, values); });
    const std::size_t length = row.length();
    if (channels_ != 0 && row.channels != channels_) {
      reject("the header declares {} channel(s), but the series has {}", channels_, row.channels);
    }
    if (equal_length_ && length_ != 0 && length != length_) {
      reject(
          "the series has length {}, but the header declares @equalLength true and "
          "@seriesLength {}",
          length, length_);
    }
    return true;
  }

 private:
  /// @timeStamps and @missing are not needed, because the rows show both.
  void read_tag(std::string_view tag, std::string_view rest) {
    const std::string key = lowered(tag);
    if (key == "@problemname") {
      name = rest;
      return;
    }
    const std::string_view word = take_word(rest);
    if (key == "@univariate") {
      if (parse_tag_flag(tag, word) && channels_ == 0) channels_ = 1;
    } else if (key == "@dimension" || key == "@dimensions") {
      channels_ = parse_tag_count(tag, word, limits::max_channels);
    } else if (key == "@equallength") {
      equal_length_ = parse_tag_flag(tag, word);
    } else if (key == "@serieslength") {
      // aeon writes -1 for unequal lengths.
      length_ = word == "-1" ? 0 : parse_tag_count(tag, word, limits::max_series_length);
    } else if (key == "@classlabel" || key == "@targetlabel") {
      const bool is_true = parse_tag_flag(tag, word);
      ends_with_labels_ = is_true || ends_with_labels_.value_or(false);
      if (is_true) label_kind = key == "@classlabel" ? LabelKind::classes : LabelKind::targets;
      while (!rest.empty()) {
        const std::string_view label = take_word(rest);
        if (label.find_first_of(":,") != std::string_view::npos) odd_labels_.emplace_back(label);
      }
    }
  }

  /// For a header that does not say: a channel has commas, and a label has none.
  static bool ends_with_label(std::string_view line) {
    const std::size_t colon = line.rfind(':');
    return colon != std::string_view::npos && colon + 1 < line.size() &&
           line.find(',', colon) == std::string_view::npos;
  }

  std::string_view take_label(std::string_view& line) const {
    std::size_t size = 0;
    for (const std::string& label : odd_labels_) {
      const bool matches = line.size() > label.size() && line.ends_with(label) &&
                           line[line.size() - label.size() - 1] == ':';
      if (matches) size = std::max(size, label.size());
    }
    const std::size_t colon = size != 0 ? line.size() - size - 1 : line.rfind(':');
    const std::string_view label = stripped(line.substr(colon + 1));
    if (colon == std::string_view::npos || (size == 0 && is_channel(label))) {
      reject("the series has no label after a colon, though the file has labels");
    }
    line = line.substr(0, colon);
    return label;
  }

  static bool is_channel(std::string_view text) {
    const std::size_t comma = text.find(',');
    if (comma == std::string_view::npos) return false;
    const std::string_view first = stripped(text.substr(0, comma));
    return text.ends_with(')') || is_missing(first) || parse_finite(first);
  }

  Lines& lines_;
  std::optional<bool> ends_with_labels_;
  std::vector<std::string> odd_labels_;  ///< The declared labels that hold a colon or a comma.
  std::size_t channels_ = 0;             ///< 0 where the header does not say.
  std::size_t length_ = 0;
  bool equal_length_ = false;
};

}  // namespace

std::unique_ptr<RowSource> open_ts(Lines& lines) {
  return std::make_unique<TsParser>(lines);
}

}  // namespace shapejit::read
