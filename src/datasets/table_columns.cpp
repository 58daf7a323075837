#include "datasets/table_columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/encoding.hpp"
#include "datasets/label_evidence.hpp"
#include "datasets/read_options.hpp"
#include "datasets/table_sample.hpp"
#include "datasets/times.hpp"

namespace shapejit::datasets {
namespace {

class ColumnFinder {
 public:
  ColumnFinder(const TextRow& names, std::span<const TextRow> rows, const ReadOptions& options,
               std::string_view source)
      : names_(names), rows_(rows), options_(options), source_(source) {
    columns_.ignored = find_ignored(names, options);
  }

  Columns find() {
    const bool is_chosen = !options_.label_column.empty();
    if (is_chosen) columns_.label = find_column(names_, options_.label_column);
    if (!is_chosen && options_.to_predict && !parse_finite(remembered(options_, "label_column"))) {
      const std::string name = remembered(options_, "label_column");
      if (!name.empty()) columns_.label = find_name(names_, name);
    }
    ignore_unused_columns();
    const std::vector<std::size_t> odd = oddly_named_columns();
    if (!is_chosen && !columns_.label) columns_.label = find_label(odd);
    if (options_.layout == ReadOptions::Layout::automatic) reject_time_steps(odd, is_chosen);
    for (const std::size_t column : odd) {
      if (column != columns_.label) set_aside(column, is_chosen);
    }
    if (options_.layout == ReadOptions::Layout::automatic) find_channels();
    if (columns_.label && columns_.is_ignored(*columns_.label)) {
      reject("the label's column is among {}", option_named("ignore_columns"));
    }
    reject_names_sorted_as_text();
    warn_of_shuffled_names();
    return columns_;
  }

 private:
  bool has(std::size_t column, CellKind kind) const {
    return std::ranges::any_of(rows_,
                               [&](const TextRow& row) { return kind_of(row, column) == kind; });
  }

  bool numbers_the_rows(std::size_t column) const {
    std::vector<double> numbers;
    for (const TextRow& row : rows_) numbers.push_back(number_in(row, column).value_or(-1));
    std::ranges::sort(numbers);
    const auto is_index = [](double x) { return x >= 0 && x == std::floor(x); };
    return numbers.size() >= 3 && std::ranges::all_of(numbers, is_index) &&
           std::ranges::adjacent_find(numbers) == numbers.end();
  }

  /// Row numbers, as pandas and R write them, and the empty columns beside a sheet's table.
  void ignore_unused_columns() {
    constexpr std::array<std::string_view, 3> index_names = {"id", "index", "unnamed: 0"};
    constexpr std::size_t most = 100;
    for (std::size_t i = 0; i < names_.size() && columns_.ignored.size() < most; ++i) {
      if (i == columns_.label) continue;
      const bool is_blank =
          names_[i].empty() && !has(i, CellKind::number) && !has(i, CellKind::text);
      const bool is_index =
          std::ranges::find(index_names, lowered(names_[i])) != index_names.end() ||
          (i == 0 && names_[i].empty() &&
           (numbers_the_rows(i) || has_named_label() || names_the_rows(i)));
      if (is_blank || is_index) columns_.ignored.push_back(i);
    }
  }

  bool names_the_rows(std::size_t column) const {
    return rows_.size() >= 3 && has(column, CellKind::text) && has_unique_cells(rows_, column) &&
           oddly_named_columns().size() > 1;
  }

  bool holds_times(std::size_t column) const {
    return std::ranges::all_of(
        rows_, [&](const TextRow& row) { return column < row.size() && is_time(row[column]); });
  }

  /// A time that would be a value or the label shows that a row is a time step, not a series.
  void reject_time_steps(const std::vector<std::size_t>& odd, bool is_chosen) const {
    for (std::size_t i = 0; i < rows_[0].size(); ++i) {
      const bool is_label = i == columns_.label;
      if (columns_.is_ignored(i) || (is_label && is_chosen)) continue;
      const bool is_named = i < names_.size() && is_time_name(names_[i]) &&
                            std::ranges::count(names_, names_[i]) == 1;
      const bool is_remark = !is_label && std::ranges::find(odd, i) != odd.end();
      if (is_remark || !(is_named || holds_times(i))) continue;
      if (is_label && !is_named && !has_unique_cells(rows_, i)) continue;
      reject(
          "column {} holds times, so a row seems to be a time step; use {} if the other columns "
          "are channels, {} if each is a series, or else {}",
          i + 1, option_named("layout", "long"), option_named("layout", "columns"),
          option_named("layout", "rows"));
    }
  }

  /// Names of several stems, each numbered alike from 0 or 1.
  void find_channels() {
    if (options_.to_predict && options_.to_predict->schema.channels == 1) return;
    TextRow stems;
    std::vector<std::size_t> channel_of;
    std::map<std::size_t, std::size_t> counts;
    std::optional<std::size_t> origin;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (i == columns_.label || columns_.is_ignored(i)) continue;
      const std::string& name = names_[i];
      const std::size_t end = name.find_last_of("0123456789") + 1;
      const std::size_t start = end == 0 ? 0 : name.find_last_not_of("0123456789", end - 1) + 1;
      const auto number = parse_unsigned(std::string_view(name).substr(start, end - start));
      const std::string stem = name.substr(0, start) + name.substr(end);
      channel_of.push_back(std::ranges::find(stems, stem) - stems.begin());
      if (channel_of.back() == stems.size()) stems.push_back(stem);
      if (!origin) origin = number;
      if (!number || *origin > 1 || *number != *origin + counts[channel_of.back()]++) return;
    }
    if (stems.size() < 2 || std::ranges::any_of(counts, [&](const auto& count) {
          return count.second < 3 || count.second != counts[0];
        }))
      return;
    if (!options_.to_predict) {
      warn(options_,
           compose("{}: the columns' names show {} channels, from {} to {}; {} reads them as one",
                   source_, stems.size(), excerpt(stems.front()), excerpt(stems.back()),
                   option_named("layout", "rows")));
    }
    columns_.channel_of = std::move(channel_of);
    columns_.channel_names = std::move(stems);
  }

  bool has_named_label() const {
    return columns_.label || std::ranges::any_of(names_, is_label_name);
  }

  /// Where nearly all names are numbered alike, as t1, t2 and so on: the few others.
  std::vector<std::size_t> oddly_named_columns() const {
    if (names_.empty()) return {};
    std::map<std::string, std::size_t> uses;
    for (const std::string& name : names_) ++uses[stem_of(name)];
    const std::size_t usual = uses[stem_of(names_[names_.size() / 2])];
    std::vector<std::size_t> odd;
    std::size_t alike = 0;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (columns_.is_ignored(i)) continue;
      if (usual > 1 && uses[stem_of(names_[i])] + 1 >= std::max<std::size_t>(usual, 3)) {
        ++alike;
      } else {
        odd.push_back(i);
      }
    }
    constexpr std::size_t most = 5;
    if (alike < 2 || odd.size() > std::min(most, alike)) return {};
    return odd;
  }

  std::optional<std::size_t> find_label(const std::vector<std::size_t>& odd) const {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (is_label_name(names_[i]) && !columns_.is_ignored(i)) return i;
    }
    if (!odd.empty()) return odd.front();

    std::size_t first = 0;
    while (columns_.is_ignored(first)) ++first;
    const bool is_named_as_value =
        first + 1 < names_.size() &&
        (stem_of(names_[first]) == stem_of(names_[first + 1]) ||
         (names_.size() > 5 && std::ranges::count(names_, stem_of(names_[first]), stem_of) > 2));
    if (options_.to_predict) {
      const std::string trained = remembered(options_, "label_column");
      const bool is_position = trained == "last" || parse_unsigned(trained).value_or(0) > 0;
      const std::size_t column = is_position ? *find_column({}, trained) : first;
      const auto holds_labels = weigh_label_evidence(rows_, columns_, column, *options_.to_predict);
      if (!holds_labels && wants_labels(options_)) return column;
      if (!holds_labels && !is_named_as_value) {
        reject("cannot tell whether {} holds labels or values; use {} or {}",
               column == Columns::last ? "the last column" : fmt::format("column {}", column + 1),
               option_named("label_column",
                            column == Columns::last ? "last" : std::to_string(column + 1)),
               option_named("label_column", "none"));
      }
      return holds_labels.value_or(false) ? std::optional(column) : std::nullopt;
    }
    // R and pandas number a label's column like the others, so only fractions show that it is none.
    const bool has_fractions = std::ranges::any_of(rows_, [first](const TextRow& row) {
      const double number = number_in(row, first).value_or(0);
      return number != std::floor(number);
    });
    return is_named_as_value && has_fractions ? std::nullopt : std::optional(first);
  }

  /// A column that is neither the label nor named like the values: remarks cannot be values, but
  /// numbers could be.
  void set_aside(std::size_t column, bool is_chosen) {
    const bool is_guess = !is_chosen && !options_.to_predict && columns_.label &&
                          !is_label_name(names_[*columns_.label]);
    const Diagnostic as_label = option_named("label_column", std::to_string(column + 1));
    if (has(column, CellKind::number)) {
      reject("column {} ({}) is not named like the values; leave it out with {}, or rename it{}",
             column + 1, excerpt(names_[column]),
             option_named("ignore_columns", std::to_string(column + 1)),
             is_guess ? compose("; if it is the label, use {}", as_label) : Diagnostic());
    }
    if (is_guess && has(column, CellKind::text) && !has_unique_cells(rows_, column)) {
      warn(options_,
           compose("{}: {} is taken as the label, and {} is left out although its values repeat "
                   "like classes; {} takes that one",
                   source_, excerpt(names_[*columns_.label]), excerpt(names_[column]), as_label));
    }
    columns_.ignored.push_back(column);
  }

  /// Pivot tables put t10 between t1 and t2, which scrambles the series.
  void reject_names_sorted_as_text() const {
    for (std::size_t i = 2; i < names_.size(); ++i) {
      const std::string& name = names_[i - 2];
      if (!name.ends_with('1') || names_[i - 1] != name + '0' || stem_of(name).empty()) continue;
      const std::string second = name.substr(0, name.size() - 1) + '2';
      if (std::find(names_.begin() + i, names_.end(), second) == names_.end()) return;
      reject("the column {} comes before {}; put the columns in the order of time",
             excerpt(names_[i - 1]), excerpt(second));
    }
  }

  /// Such as t3, t1, t2.
  void warn_of_shuffled_names() const {
    std::vector<std::uint64_t> numbers;
    std::optional<std::string_view> prefix;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (i == columns_.label || columns_.is_ignored(i)) continue;
      const std::string_view name = names_[i];
      const std::size_t size = name.find_last_not_of("0123456789") + 1;
      const auto number = parse_unsigned(name.substr(size));
      if (!number || size == 0 || prefix.value_or(name.substr(0, size)) != name.substr(0, size))
        return;
      prefix = name.substr(0, size);
      numbers.push_back(*number);
    }
    if (std::ranges::is_sorted(numbers) || std::ranges::is_sorted(numbers, std::greater())) return;
    warn(options_, compose("{}: the numbers of the columns are out of order, but the columns are "
                           "read from left to right",
                           source_));
  }

  const TextRow& names_;
  std::span<const TextRow> rows_;
  const ReadOptions& options_;
  std::string_view source_;
  Columns columns_;
};

}  // namespace

Columns recognize_columns(const TextRow& names, std::span<const TextRow> rows,
                          const ReadOptions& options, std::string_view source) {
  return ColumnFinder(names, rows, options, source).find();
}

}  // namespace shapejit::datasets
