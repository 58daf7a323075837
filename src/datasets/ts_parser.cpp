// The .ts format of aeon and sktime: tags, then rows such as "1,2,3:4,5,6:label".
#include <algorithm>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/numbers.hpp"
#include "datasets/row_parser.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::datasets {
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

/// Takes "(time,value),(time,value)" from the front. Times may hold colons and commas.
void take_stamped_values(std::string_view& rest, std::vector<double>& values) {
  for (std::size_t position = 1;; ++position) {
    const std::size_t close = rest.find(')');
    const std::size_t comma = rest.substr(0, close).rfind(',');
    if (!rest.starts_with('(') || close == std::string_view::npos ||
        comma == std::string_view::npos) {
      reject("value {}: {} is not of the form (time,value)", position, excerpt(rest));
    }
    const std::string_view value = rest.substr(comma + 1, close - comma - 1);
    values.push_back(parse_value(value, Decimal::point, "value", position));
    rest = trimmed(rest.substr(close + 1));
    if (rest.empty() || rest.starts_with(':')) return;
    if (rest.starts_with(',')) rest = trimmed(rest.substr(1));
    if (rest.empty() || rest.starts_with(':')) return;
  }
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

class TsParser : public RowParser {
 public:
  explicit TsParser(LineReader& lines) : lines_(lines) {
    while (auto line = next_statement(lines_)) {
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

  bool parse(Row& row) override {
    const auto line = next_statement(lines_);
    if (!line) return false;
    std::string_view rest = *line;
    if (!has_labels_) has_labels_ = ends_with_label(rest);
    if (*has_labels_) row.label = take_label(rest);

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
    const std::string name = lowered(tag);
    if (name == "@problemname") {
      problem_name_ = rest;
      return;
    }
    const std::string_view word = take_word(rest);
    if (name == "@univariate") {
      if (parse_tag_flag(tag, word) && channels_ == 0) channels_ = 1;
    } else if (name == "@dimension" || name == "@dimensions") {
      channels_ = parse_tag_count(tag, word, limits::max_channels);
    } else if (name == "@equallength") {
      equal_length_ = parse_tag_flag(tag, word);
    } else if (name == "@serieslength") {
      // aeon writes -1 for unequal lengths.
      length_ = word == "-1" ? 0 : parse_tag_count(tag, word, limits::max_series_length);
    } else if (name == "@classlabel" || name == "@targetlabel") {
      const bool is_true = parse_tag_flag(tag, word);
      has_labels_ = is_true || has_labels_.value_or(false);
      if (is_true) label_kind_ = name == "@classlabel" ? LabelKind::classes : LabelKind::targets;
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

  LineReader& lines_;
  std::optional<bool> has_labels_;
  std::vector<std::string> odd_labels_;  ///< The declared labels that hold a colon or a comma.
  std::size_t channels_ = 0;             ///< 0 where the header does not say.
  std::size_t length_ = 0;
  bool equal_length_ = false;
};

}  // namespace

std::unique_ptr<RowParser> open_ts(LineReader& lines) {
  return std::make_unique<TsParser>(lines);
}

}  // namespace shapejit::datasets
