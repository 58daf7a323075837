#include "datasets/row_parser.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "datasets/numbers.hpp"

namespace shapejit::datasets {
namespace {

/// Only a known tag counts, because a table's first label may begin with '@' too.
Format format_by_tags(LineReader& lines) {
  constexpr std::array<std::string_view, 11> ts_tags = {
      "@problemname", "@timestamps",   "@missing",    "@univariate",  "@dimension", "@dimensions",
      "@equallength", "@serieslength", "@classlabel", "@targetlabel", "@data"};
  constexpr std::size_t most_bytes = 1 << 24;
  for (std::size_t bytes = 0; bytes < most_bytes;) {
    const auto line = lines.next();
    if (!line) break;
    bytes += line->size();
    std::string_view rest = stripped(*line);
    if (rest.empty() || rest.starts_with('#') || rest.starts_with('%')) continue;
    if (!rest.starts_with('@')) break;
    const std::string tag = lowered(take_word(rest).substr(0, 20));
    if (tag == "@relation" || tag == "@attribute") return Format::arff;
    if (std::ranges::find(ts_tags, tag) != ts_tags.end()) return Format::ts;
  }
  return Format::table;
}

}  // namespace

Format recognize_format(LineReader& lines) {
  const Format format = format_by_tags(lines);
  lines.rewind();
  return format;
}

std::unique_ptr<RowParser> open_parser(Format format, LineReader& lines,
                                       const ReadOptions& options) {
  if (format == Format::table) return open_table(lines, options);
  lines.release();
  return format == Format::ts ? open_ts(lines) : open_arff(lines, options);
}

std::optional<std::string_view> next_statement(LineReader& lines) {
  while (const auto line = lines.next()) {
    const std::string_view text = stripped(*line);
    if (!text.empty() && !text.starts_with('#') && !text.starts_with('%')) return text;
  }
  return std::nullopt;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text = trimmed(text.substr(word.size()));
  return word;
}

}  // namespace shapejit::datasets
