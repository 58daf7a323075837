#include "read/dialect.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/numbers.hpp"
#include "read/table.hpp"
#include "read/times.hpp"

namespace shapejit::read {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string_view>>;

/// Takes what a serial monitor has put in front of a line: "14:02:00.050 -> ", "[14:02:00] " or
/// "14:02:00 > ". Before a name, any time or number will do.
std::string_view take_stamp(std::string_view& record, bool is_before_name) {
  std::string_view front = record.substr(0, 40);
  const std::size_t end = is_before_name
                              ? front.substr(0, front.find_first_not_of("0123456789:.,-+/ \t[]>TZ"))
                                    .find_last_of(" \t,]>")
                              : std::min(front.find("> "), front.find("] "));
  front = front.substr(0, end + 1);
  if (front.find_first_of("0123456789") > 1) return {};
  record.remove_prefix(front.size());
  front.remove_prefix(front.starts_with('[') ? 1 : 0);
  return front.substr(0, front.find_last_not_of(" \t,]->") + 1);
}

/// Those of "x:0.1, y = 0.2 g", or none if the record has a number outside them, or none inside.
/// The heading in "Gyro X: 1, Y: 2" or "Gyro: X=1 Y=2" is part of each name.
Pairs pairs_of(std::string_view record) {
  const auto has_number = [](std::string_view text) {
    const std::size_t at = text.find_first_of("0123456789");
    return at < text.size() && (at == 0 || std::strchr(" \t,;|-+.(", text[at - 1]) != nullptr);
  };
  Pairs pairs;
  std::string heading;
  for (std::size_t at = 0; (at = record.find_first_of(":=")) < record.size() && at < 100;) {
    std::string_view name = trimmed(record.substr(0, at));
    if (has_number(name.substr(0, name.find_last_of(",;|\t") + 1))) return {};
    // Without a delimiter, the words before the last may be the unit of the value before.
    const bool is_apart = pairs.empty() || name.find_first_of(",;|\t") < name.size();
    name = trimmed(name.substr(name.find_last_of(is_apart ? ",;|\t>" : " ") + 1));
    if (name.empty() || static_cast<unsigned char>(name[0]) < 'A') return {};
    record = trimmed(record.substr(at + 1));
    std::string_view value = record.substr(0, record.find_first_of(" ,;|\t"));
    if (!has_number(value.substr(0, 2)) && record.find_first_of(":=") <= value.size() + 1 &&
        pairs.empty()) {
      heading = fmt::format("{} ", name);
      continue;
    }
    record.remove_prefix(value.size());
    if (has_number(value.substr(0, 3)))
      value = value.substr(0, value.find_last_of("0123456789", value.find('/')) + 1);
    pairs.emplace_back(fmt::format("{}{}", name.size() == 1 ? heading : "", name), value);
    if (name.size() > 2 && name[name.size() - 2] == ' ') heading = name.substr(0, name.size() - 1);
  }
  const bool has_values = std::ranges::any_of(pairs, has_number, &Pairs::value_type::second);
  return has_values && !has_number(record) ? pairs : Pairs();
}

/// The delimiter that yields the most values, and then the least text.
char delimiter_of(std::span<const std::string_view> records) {
  char best = ',';
  std::pair<long, long> best_score(0, 0);
  Clock clock;
  for (const char delimiter : {'\t', ';', ',', '|', ' '}) {
    const auto has_it = [&](std::string_view text) { return text.find(delimiter) < text.size(); };
    if (std::ranges::none_of(records, has_it)) continue;
    CellSplitter splitter(delimiter, Quoting::csv);
    std::pair<long, long> score(0, 0);
    for (const std::string_view record : records) {
      const Cells cells = splitter.split(record.substr(0, 512));
      for (const std::string_view cell : cells) {
        const Kind kind = kind_of(cell);
        // Spaces would cut "1 Mar 2026" into values.
        if (kind == Kind::text && !clock.preview(cell)) --score.second;
        if ((kind == Kind::number || kind == Kind::missing) && cells.size() > 1) ++score.first;
      }
    }
    // "Class 1,2,3" has more values by spaces too, so they must also leave less text behind.
    if (delimiter == ' ' && best_score.first > 0 && score.second <= best_score.second) continue;
    if (score.first == 0 || score <= best_score) continue;
    best = delimiter;
    best_score = score;
  }
  return best;
}

}  // namespace

Dialect::Dialect(const std::vector<std::string>& records) {
  // Settings above the table may be spelled otherwise.
  std::vector<std::string_view> rows(
      records.end() - std::min<std::ptrdiff_t>(std::ssize(records), 100), records.end());
  const auto mostly = [&](const auto& holds) {
    const auto last = std::span(rows).last(std::min<std::size_t>(rows.size(), 5));
    return 2 * std::ranges::count_if(last, holds) > std::ssize(last);
  };
  const bool has_names = mostly([](std::string_view row) {
    const std::string_view stamp = take_stamp(row, true);
    return row.size() < 4096 && !pairs_of(row).empty() &&
           (stamp.empty() || is_time(stamp) || parse_number(stamp));
  });
  if (has_names) rows.assign(records.begin(), records.end());
  ends_with_semicolon_ = mostly([](std::string_view row) { return row.ends_with(';'); });
  has_stamps = mostly([&](std::string_view row) {
    const std::string_view stamp = take_stamp(row, has_names);
    return is_time(stamp) || (has_names && parse_number(stamp));
  });
  for (std::string_view& row : rows) {
    if (ends_with_semicolon_ && row.ends_with(';')) row.remove_suffix(1);
    if (has_stamps) take_stamp(row, has_names);
  }
  if (!has_names) {
    delimiter = delimiter_of(rows);
    CellSplitter splitter(delimiter, Quoting::csv);
    for (std::size_t i = rows.size() / 2; has_stamps && i < rows.size(); ++i)
      width_ = std::max(width_, splitter.split(rows[i]).size());
    return;
  }
  // A name that comes only once is of a message, or of a line that is cut.
  std::vector<Pairs> lines;
  std::map<std::string, std::size_t> uses;
  for (const std::string_view row : rows) {
    for (const auto& pair : lines.emplace_back(pairs_of(row.substr(0, 4096)))) ++uses[pair.first];
  }
  std::ranges::stable_sort(lines, std::greater(), &Pairs::size);
  for (const Pairs& pairs : lines) {
    for (const auto& [name, value] : pairs) {
      if (std::exchange(uses[name], 0) > (rows.size() > 3 ? 1 : 0)) names.push_back(name);
    }
  }
  width_ = lines[0].size();
  cells_.resize(names.size() + 1);
}

std::string_view Dialect::plain(std::string_view record) {
  // A '#' or '%' begins a comment only if it does not begin a label, as in "#1,0.5,0.7".
  if (record.starts_with("```") ||
      ((record.starts_with('#') || record.starts_with('%')) &&
       (record.substr(1).starts_with(' ') || record.find(delimiter) == std::string_view::npos)))
    return {};
  if (ends_with_semicolon_ && record.ends_with(';')) record.remove_suffix(1);
  const std::string_view stamp = has_stamps ? take_stamp(record, !names.empty()) : "";
  if (!names.empty()) return row_of_pairs(stamp, record);
  if (!has_stamps) return record;
  CellSplitter splitter(delimiter, Quoting::csv);
  const Cells cells = splitter.split(record);
  const bool has_words = std::ranges::count(cells, Kind::text, kind_of) == std::ssize(cells);
  if (has_words && cells.size() != width_) return {};
  return row_ = fmt::format("\"{}\"{}{}", has_words ? "time" : stamp, delimiter, record);
}

/// Where the names take several lines, a row ends when it has them all, or when one comes again.
std::string_view Dialect::row_of_pairs(std::string_view stamp, std::string_view record) {
  const auto end_row = [&] {
    const auto cells = std::span(cells_).subspan(has_stamps ? 0 : 1);
    row_ = fmt::format("{}", fmt::join(cells, ","));
    std::ranges::fill(cells_, "");
  };
  const auto cell_of = [&](const Pairs::value_type& pair) {
    const auto found = std::ranges::find(names, pair.first);
    return found == names.end() ? nullptr : &cells_[1 + (found - names.begin())];
  };
  const Pairs pairs = pairs_of(record);
  const auto unknown = std::ranges::count(pairs, nullptr, cell_of);
  if (unknown == std::ssize(pairs)) return {};
  if (unknown > 0) reject("the row {} has other names than most rows", excerpt(record));
  row_.clear();
  if (!cell_of(pairs[0])->empty()) end_row();
  if (cells_[0].empty()) cells_[0] = fmt::format("\"{}\"", stamp);
  for (const auto& pair : pairs) {
    if (!std::exchange(*cell_of(pair), pair.second).empty())
      reject("the row has the name {} twice", excerpt(pair.first));
  }
  if (width_ >= names.size() || std::ranges::count(cells_, "") == 0) end_row();
  return row_;
}

}  // namespace shapejit::read
