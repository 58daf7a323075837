// What only the whole of a table shows. Stating the label's column or the layout settles a doubt.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/names.hpp"
#include "read/rows.hpp"
#include "read/times.hpp"
#include "shapejit/labels.hpp"

namespace shapejit::read {
namespace {

using Numbers = std::span<const double>;

bool all_whole(Numbers numbers) {
  return std::ranges::all_of(numbers, [](double x) { return x == std::floor(x); });
}

std::size_t distinct_count(Numbers numbers) {
  return std::set(numbers.begin(), numbers.end()).size();
}

double mean_gap(Numbers a, Numbers b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::abs(a[i] - b[i]);
  return sum / static_cast<double>(a.size());
}

void doubt_layout(const Dataset& data, const RowSource& rows) {
  const std::size_t width = data.lengths[0];
  const auto gap = [&](std::size_t apart) {
    return mean_gap(Numbers(data.values).subspan(apart * width), data.values);
  };
  const Names names = data.schema->point_names;
  const bool has_axes = std::ranges::any_of(names, [&](std::string name) {
    const std::size_t at = name.find_last_of("xX");
    return at < name.size() && name.find_first_of("0123456789") > name.size() &&
           find_name(names, name.replace(at, 1, "y"));
  });
  // Series that are sorted by class are like their neighbours too, but no more than like the next.
  if (data.channels == 1 && width <= 12 && data.values.size() == width * data.size() &&
      ((data.size() >= 30 && (has_axes || gap(1) < 0.65 * gap(4))) ||
       (width <= 6 && data.size() >= 4 * width && data.size() >= 12 && data.labels.empty() &&
        !data.schema->reading.contains("label_column"))))
    reject(
        "{}: its {} short rows seem to be the time steps of a recording; use {} if they are, or "
        "else {}",
        data.source, data.size(), option_named("layout", "long"), option_named("layout", "rows"));
  if (rows.widths.size() == 2 &&
      *rows.widths.begin() == decltype(rows.widths)::value_type(rows.last_width, 1))
    reject(
        "{}: the last row has {} values where all others have {}, so the file seems to be cut off; "
        "remove the row, or use {} if it is whole",
        data.place_of(data.size() - 1), rows.last_width, rows.widths.rbegin()->first,
        option_named("layout", "rows"));
}

/// A first row that only rises or falls, unlike any other.
void doubt_first_row(const Dataset& data) {
  const Numbers first = Numbers(data.values).first(data.lengths[0]);
  const bool is_alone =
      !data.labels.empty() && std::ranges::count(data.labels, data.labels[0]) == 1;
  if (data.channels > 1 || first.size() < 6 || !is_monotonic(first) ||
      (!is_alone && !is_ramp(first, 0.01)))
    return;
  const bool is_named =
      is_alone && (is_time_name(data.labels[0]) || seconds_in(data.labels[0]) > 0);
  for (std::size_t i = 1, start = first.size(); i < data.size() && !is_named;
       start += data.lengths[i++]) {
    if (is_monotonic(Numbers(data.values).subspan(start, data.lengths[i]))) return;
  }
  reject("{}: this row seems to hold the times of the others; use {}, or {} if it is a series",
         data.place_of(0),
         is_alone && data.labels[0].find(',') > data.labels[0].size()
             ? option_named("ignore_labels", data.labels[0])
             : option_named("header", "yes"),
         option_named("layout", "rows"));
}

/// For numeric labels that were taken by their place, or for none.
void doubt_numbers(const Dataset& data, Numbers labels, const std::string& column,
                   bool has_targets) {
  if (labels.size() >= 10 && !has_targets && is_ramp(labels, 0.5))
    reject(
        "{}: column {} rises as a clock or a row's number does; use {} if the rows are time steps, "
        "or else {} or {}",
        data.source, excerpt(column), option_named("layout", "long"),
        option_named("ignore_columns", column), option_named("label_column", column));
  std::vector<double> firsts;
  std::vector<double> seconds;
  std::vector<double> lasts;
  for (const SeriesView& series : data.series()) {
    firsts.push_back(series(0, 0));
    seconds.push_back(series(0, std::min<std::size_t>(1, series.length() - 1)));
    lasts.push_back(series(data.channels - 1, series.length() - 1));
  }
  const std::size_t distinct = distinct_count(labels.empty() ? firsts : labels);
  if (!labels.empty() &&
      (all_whole(labels) ? distinct <= 2 || 4 * distinct <= labels.size() || !all_whole(data.values)
                         : data.targets.empty()))
    return;
  const std::size_t last_count = distinct_count(lasts);
  if (all_whole(lasts) && last_count >= 2 && 2 * last_count <= distinct &&
      3 * last_count <= distinct_count(firsts))
    reject("{}: the last column looks like classes, and the first like values; use {}, or else {}",
           data.source, option_named("label_column", "last"), option_named("label_column", column));
  if (labels.empty() || has_targets) return;
  const auto range = std::ranges::minmax(data.values);
  const auto inside = std::ranges::count_if(labels, [&](double x) {
    return std::abs(x - (range.min + range.max) / 2) <= range.max - range.min;
  });
  if (mean_gap(labels, firsts) <= 2 * mean_gap(firsts, seconds) ||
      10 * inside >= 9 * std::ssize(labels))
    reject("{}: column {} may be a value of the series or their label; use {} or {}", data.source,
           excerpt(column), option_named("label_column", "none"),
           option_named("label_column", column));
}

bool is_summary(const std::string& label) {
  return std::ranges::any_of(
             words_of(label),
             [](const std::string& word) {
               return is_one_of(
                   word,
                   "total totals sum mean average avg median sd std stdev sem min "
                   "max summe gesamt mittel mittelwert stabw moyenne somme promedio media");
             }) &&
         words_of(label).size() <= 2;
}

void doubt_classes(const Dataset& data, bool is_guessed, const std::string& column) {
  std::map<std::string_view, std::size_t> sizes;
  for (const std::string& label : data.labels) ++sizes[label];
  const Diagnostic as_it_is = option_named("label_column", column);
  if (is_guessed && data.size() >= 10 && 10 * sizes.size() >= 9 * data.size() &&
      !parse_finite(data.labels[0]))
    reject("{}: {} series have {} classes, so column {} may hold names; use {}, or else {}",
           data.source, data.size(), sizes.size(), excerpt(column),
           option_named("ignore_columns", column), as_it_is);
  // Rows at either end that are alone in their class, and a few of such a name among many others.
  const auto is_alone = [&](const std::string& label) { return sizes[label] == 1; };
  const auto tail = std::find_if_not(data.labels.rbegin(), data.labels.rend(), is_alone).base();
  const auto rare = std::ranges::count_if(sizes, [](const auto& size) { return size.second < 3; });
  const auto last = data.labels.end() - tail;
  const bool stand_out = data.size() >= 6 && rare == std::max<std::ptrdiff_t>(last, 1);
  const bool ends_oddly = stand_out && last <= 10 && tail - data.labels.begin() >= 3 &&
                          last >= (is_guessed ? 1 : 2) && !parse_finite(*tail);
  const std::size_t most = std::ranges::max(sizes | std::views::values);
  std::vector<std::string_view> summaries;
  std::size_t first = 0;
  for (std::size_t i = 0; i < data.size(); ++i) {
    const std::string& label = data.labels[i];
    const bool is_few =
        sizes[label] == 1 ? most > 1 : sizes[label] < sizes.size() && 3 * sizes[label] <= most;
    const bool is_suspect =
        (ends_oddly && i + last >= data.size()) || (is_few && is_summary(label));
    if (!is_suspect) continue;
    if (summaries.empty()) first = i;
    if (std::ranges::count(summaries, label) == 0) summaries.push_back(label);
  }
  if (const std::string listed = fmt::format("{}", fmt::join(summaries, ",")); !listed.empty())
    reject("{}: this row looks like a sheet's totals or averages; use {}, or {} if it is a series",
           data.place_of(first),
           option_named("ignore_labels", listed.find('\n') < listed.size() ? "" : listed),
           as_it_is);
  if (is_guessed && stand_out && rare == 1 && is_alone(data.labels[0]) &&
      data.schema->point_names.empty() && !parse_finite(data.labels[0]))
    reject("{}: the class {} has only this row, which may be a header; use {}, or else {}",
           data.place_of(0), excerpt(data.labels[0]), option_named("header", "yes"), as_it_is);
  // Such as "Walk" or "walk." once among many "walk", and 1.10 beside 1.1.
  std::map<std::string, std::string_view> by_letters;
  for (const auto& [label, size] : sizes) {
    const auto number = parse_finite(label);
    std::string letters = number ? fmt::format("{}", *number) : folded(label);
    letters.erase(letters.find_last_not_of(".,;:!") + 1);
    const auto [known, is_new] = by_letters.try_emplace(letters, label);
    const std::array<std::string, 2> pair{std::string(known->second), std::string(label)};
    if (is_new || letters.size() < 2 || data.size() < 6 ||
        Labels::from_text(pair).names.size() == 1 || (!number && (size == 1) == is_alone(pair[0])))
      continue;
    const std::string& odd = pair[is_alone(pair[0]) ? 0 : 1];
    reject(
        "{}: the labels {} and {} would be two classes; spell them alike, or use {} if they are "
        "two",
        data.place_of(std::ranges::find(data.labels, odd) - data.labels.begin()), excerpt(pair[0]),
        excerpt(pair[1]), as_it_is);
  }
}

}  // namespace

void reject_doubtful(const Dataset& data, const RowSource& rows, const ReadOptions& options) {
  const bool is_automatic = options.layout == ReadOptions::Layout::automatic;
  const bool is_guessed = rows.label_kind == RowSource::LabelKind::guessed;
  const auto found = data.schema->reading.find("label_column");
  const std::string column = found == data.schema->reading.end() ? "none" : found->second;
  if (is_automatic && data.size() >= 6) doubt_layout(data, rows);
  if (is_automatic && data.size() >= 6 && options.header != ReadOptions::Header::absent)
    doubt_first_row(data);
  if (!options.label_column.empty()) return;
  std::vector<double> numbers;
  for (const std::string& label : data.labels) {
    if (const auto number = parse_finite(label)) numbers.push_back(*number);
  }
  // A name such as "price" beside t1, t2, … is no value.
  const bool is_named = !parse_finite(column) && data.lengths[0] > 12;
  if (data.size() >= 6 &&
      (column == "none" || (is_guessed && numbers.size() == data.size() && !is_named)))
    doubt_numbers(data, numbers, column, options.has_targets);
  if (!data.labels.empty() && data.targets.empty()) doubt_classes(data, is_guessed, column);
}

}  // namespace shapejit::read
