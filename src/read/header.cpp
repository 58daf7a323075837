// A row that is skipped by mistake is lost without a word, so every rule here asks for something
// that a row of data with a typing error would not have.
#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "read/facts.hpp"
#include "read/names.hpp"
#include "read/numbers.hpp"
#include "read/table.hpp"
#include "read/times.hpp"

namespace shapejit::read {
namespace {

using Stated = ReadOptions::Header;

bool has_only_words(const TextRow& row) {
  return std::ranges::find(row, Kind::number, kind_of) == row.end() &&
         count_in(row, Kind::text) > count_in(row, Kind::missing);
}

/// Such as "Rate,50,Hz". It needs more than one word, as a short series has one in its label.
bool is_note(const TextRow& row, std::size_t width, std::size_t least_words) {
  return row.size() < width && count_in(row, Kind::text) >= least_words &&
         count_in(row, Kind::number) <= 2;
}

bool names_the_label(std::string_view cell, const ReadOptions& options) {
  return is_label_name(cell) || (!options.label_column.empty() && !parse_finite(cell) &&
                                 lowered(cell) == lowered(options.label_column));
}

/// Those after the first cell.
std::vector<double> numbers_of(const TextRow& row) {
  std::vector<double> numbers;
  for (std::size_t i = 1; i < row.size(); ++i) {
    if (const auto number = number_in(row, i)) numbers.push_back(*number);
  }
  return numbers;
}

bool is_axis(const TextRow& row) {
  return is_monotonic(numbers_of(row));
}

/// pandas' 0, 1, 2, …, from the cell `first` on.
bool counts_columns(const TextRow& row, std::size_t first, std::size_t from) {
  return std::all_of(row.begin() + static_cast<std::ptrdiff_t>(first), row.end(),
                     [&](const std::string& cell) { return cell == std::to_string(from++); });
}

bool repeats_below(const TextRow& row, TextRows below, std::size_t column) {
  return std::ranges::any_of(below,
                             [&](auto& other) { return cell_in(other, column) == row[column]; });
}

/// Evenly spaced numbers without a class beside them, above rows that are nothing like that.
bool is_row_of_times(const TextRow& row, TextRows below) {
  const auto numbers = numbers_of(row);
  return numbers.size() >= 8 && below.size() >= 3 && is_ramp(numbers, 0.25) &&
         (!repeats_below(row, below, 0) ||
          std::abs(number_in(row, 0).value_or(NAN) + numbers[1] - 2 * numbers[0]) < 1e-9) &&
         std::ranges::none_of(below, is_axis);
}

/// Headers such as "label,0.1,0.2", "species,400,410" above numeric labels, or pandas' "0,1,2".
bool is_numeric_header(const TextRow& row, TextRows below, const ReadOptions& options) {
  const bool is_sorted_as_text = row.size() > 10 && std::is_sorted(row.begin() + 1, row.end() - 1);
  if (below.empty() || (!is_axis(row) && !is_sorted_as_text)) return false;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if ((names_the_label(row[i], options) || is_fact_name(row[i], options)) &&
        !repeats_below(row, below, i))
      return true;
  }
  if (!is_axis(row) || std::ranges::any_of(below, is_axis)) return false;
  if (row.size() >= 8 && (counts_columns(row, 1, 0) || counts_columns(row, 1, 1))) return true;
  if (is_row_of_times(row, below)) return true;
  if (row.size() < 4 || below.size() < 3 || number_in(row, 0)) return false;
  return count_in(below, 0, Kind::number) == below.size() ||
         (row.size() >= 8 && distinct_in(below, 0) < below.size() && !repeats_below(row, below, 0));
}

/// Among rows of words: the first that is about as wide as the data, or better one that names the
/// label.
std::optional<std::size_t> find_names(TextRows rows, std::size_t width,
                                      const ReadOptions& options) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].size() + 1 < width || !has_only_words(rows[i])) continue;
    if (2 * count_in(rows[i], Kind::text) <= width) continue;
    const auto is_label = [&](const std::string& cell) { return names_the_label(cell, options); };
    if (std::ranges::any_of(rows[i], is_label)) return i;
    if (!found || rows[i].size() > rows[*found].size()) found = i;
  }
  return found;
}

/// A header with too few names is still no title. Unquoted decimal commas make rows that wide.
bool is_narrow_header(const TextRow& row) {
  return row.size() >= 3 && count_in(row, Kind::text) == row.size() &&
         (is_label_name(row.front()) || stem_of(row[1]) == stem_of(row[2]));
}

/// How a row compares with the last rows of the sample, in the columns where those have numbers or
/// times.
struct Likeness {
  std::size_t readings = 0;
  std::size_t words = 0;
  bool names_a_role = false;

  Likeness(const TextRow& row, const std::vector<bool>& is_measured, TextRows body) {
    for (std::size_t i = 0; i < std::min(row.size(), is_measured.size()); ++i) {
      const Kind kind = kind_of(row[i]);
      const bool is_word = kind == Kind::text && !is_time(row[i]);
      if (is_measured[i] && kind >= Kind::number) ++(is_word ? words : readings);
      if (is_word &&
          (is_measured[i]
               ? is_time_name(row[i]) || is_id_name(row[i]) || is_label_name(row[i])
               : is_label_name(row[i]) && row[i] != "target" && !repeats_below(row, body, i)))
        names_a_role = true;
    }
  }
};

}  // namespace

Header header_of_series(TextRows rows, const ReadOptions& options) {
  std::vector<std::size_t> widths;
  for (const TextRow& row : rows) widths.push_back(row.size());
  std::ranges::sort(widths);
  const std::size_t width = std::max(widths[widths.size() / 2], rows.back().size());

  std::size_t end = 0;
  while (end < rows.size() && (has_only_words(rows[end]) || is_note(rows[end], width, 1))) ++end;
  std::optional<std::size_t> names = find_names(rows.first(end), width, options);
  if (options.header != Stated::absent && end < rows.size() && !names) {
    if (options.header == Stated::present ||
        is_numeric_header(rows[end], rows.subspan(end + 1), options))
      names = end;
    if (!names && end > 0 && is_narrow_header(rows[end - 1])) names = end - 1;
  }
  Header header{names ? *names + 1 : 0, options.header == Stated::absent ? std::nullopt : names};
  // With no numbers at all, the rows are left to be read, which says what is wrong with them.
  if (std::ranges::all_of(rows, has_only_words)) return header;
  while (header.rows < end &&
         (has_only_words(rows[header.rows]) || is_note(rows[header.rows], width / 2 + 1, 2)))
    ++header.rows;
  if (header.names && header.rows == end && end < rows.size() &&
      !repeats_below(rows[end], rows.subspan(end + 1), 0) &&
      2 * distinct_in(rows, 0) <= rows.size() + 3 &&
      is_row_of_times(rows[end], rows.subspan(end + 1)))
    ++header.rows;
  return header;
}

Header header_of_steps(TextRows rows, const ReadOptions& options) {
  const TextRows body = rows.last(std::min<std::size_t>(rows.size() - rows.size() / 2, 5));
  std::vector<bool> is_measured(std::ranges::max_element(body, {}, &TextRow::size)->size());
  std::size_t width = 0;
  Clock clock;
  for (std::size_t i = 0; i < is_measured.size(); ++i) {
    is_measured[i] =
        2 * std::ranges::count_if(body,
                                  [&](const TextRow& row) {
                                    return number_in(row, i) || clock.preview(cell_in(row, i));
                                  }) >
        std::ssize(body);
    if (is_measured[i]) width = i + 1;
  }
  const auto like = [&](std::size_t i) { return Likeness(rows[i], is_measured, body); };
  const auto is_data = [&](std::size_t i) {
    if (i >= rows.size()) return true;
    const Likeness row = like(i);
    return rows[i].size() >= width && row.readings > 0 && row.words == 0 && !row.names_a_role;
  };
  const auto is_wordy = [&](std::size_t i) {
    return like(i).readings == 0 && count_in(rows[i], Kind::text) > 0;
  };
  const auto rank = [&](std::size_t i) {
    return std::pair(std::min(std::set(rows[i].begin(), rows[i].end()).size(), width),
                     like(i).names_a_role && rows[i].size() >= width);
  };
  // The names are in the last block of wide rows of words above the data. Units may follow them.
  std::optional<std::size_t> names;
  std::size_t block_end = 0;
  bool after_data = false;
  for (std::size_t i = 0; i < rows.size() && options.header != Stated::absent; ++i) {
    if (is_data(i) && ((names && block_end == i) || (is_data(i + 1) && is_data(i + 2)))) break;
    after_data = after_data || is_data(i);
    const bool is_wide = rows[i].size() + (names ? 0 : 1) >= width;
    const bool may_be_names = is_wide && (rank(i).second || (is_wordy(i) && !after_data));
    if (!may_be_names) continue;
    if (!names || (block_end < i && rank(i) >= rank(*names)) || rank(i) > rank(*names)) names = i;
    block_end = i + 1;
  }
  const std::size_t first = rows[0][0].empty() ? 1 : 0;
  const bool is_counted = rows.size() > 1 && counts_columns(rows[0], first, 0) &&
                          std::ranges::any_of(rows[1], [](auto& cell) {
                            return cell.find_first_of(".,") < cell.size();
                          });
  if (!names && is_counted && options.header != Stated::absent) names = 0;
  Header header{names ? *names + 1 : 0, names};
  while (header.rows < rows.size() && options.header != Stated::absent &&
         (is_wordy(header.rows) ||
          (names && header.rows == *names + 1 &&
           like(header.rows).words > like(header.rows).readings) ||
          (!names && is_note(rows[header.rows], width, 1) && like(header.rows).words > 0)))
    ++header.rows;
  // Wearables write when they started, and then their rate, above each column.
  const auto is_epoch = [&](std::size_t i) {
    return unit_of_epoch(number_in(rows[i], 0).value_or(0)) == 1;
  };
  if (options.header == Stated::automatic && header.rows == 0 && rows.size() > 3 && is_epoch(0) &&
      !is_epoch(1) && rank(0).first == 1 && rank(1).first == 1)
    header.rows = 2;
  if (!names && options.header == Stated::present && header.rows < rows.size())
    header.names = header.rows++;
  return header;
}

}  // namespace shapejit::read
