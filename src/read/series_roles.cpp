#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/options.hpp"
#include "read/roles.hpp"
#include "read/times.hpp"

namespace shapejit::read {
namespace {

bool has_fraction(std::optional<double> number) {
  return number && *number != std::floor(*number);
}

/// Whether a column of a table to predict holds labels, judged by its first rows and by the
/// training data; or nothing if they leave it open.
std::optional<bool> holds_labels(TextRows rows, const Roles& roles, std::size_t column,
                                 const TrainingHints& training) {
  std::set<std::optional<double>> known;
  for (const std::string& name : training.class_names) {
    if (const auto number = parse_finite(name)) known.insert(number);
  }
  const auto count = [&](const auto& holds) -> std::size_t {
    return std::ranges::count_if(rows, holds);
  };
  const auto beside = [&](const TextRow& row) {
    const std::size_t at = column == last_column ? row.size() - 1 : column;
    const bool is_last = at + 1 >= row.size();
    std::size_t other = is_last ? at - 1 : at + 1;
    while (other > 0 && other < row.size() && roles.facts.has(other)) is_last ? --other : ++other;
    return number_in(row, other);
  };
  const auto all_are_longer_by = [&](std::size_t extra) {
    return training.schema.length() > 0 && std::ranges::all_of(rows, [&](const TextRow& row) {
             const auto is_filled = [](auto& cell) { return kind_of(cell) > Kind::missing; };
             const std::size_t end = row.rend() - std::find_if(row.rbegin(), row.rend(), is_filled);
             const auto is_there = [&](std::size_t i) { return i < end || i == last_column; };
             return end - std::ranges::count_if(roles.aside, is_there) ==
                    training.schema.length() + extra;
           });
  };
  const std::size_t all = rows.size();
  const std::size_t numbers = count_in(rows, column, Kind::number);
  // One word among numbers may be a typing error, which is then reported as such.
  if (numbers == 0 || count_in(rows, column, Kind::text) > numbers) return true;
  const bool is_as_long = all_are_longer_by(0);
  const bool is_one_longer = all_are_longer_by(1);
  if (training.class_names.empty())
    return is_as_long || is_one_longer ? std::optional(is_one_longer) : std::nullopt;

  const std::size_t classes =
      count([&](auto& row) { return known.contains(number_in(row, column)); });
  const std::size_t fractions =
      count([&](auto& row) { return has_fraction(number_in(row, column)); });
  const bool only_it_has_classes =
      classes == all && count([&](auto& row) { return known.contains(beside(row)); }) < all;
  const bool only_it_is_whole =
      fractions == 0 && 2 * count([&](auto& row) { return has_fraction(beside(row)); }) > all;
  if (is_one_longer)
    return (classes == 0 || fractions > classes) && !only_it_is_whole ? std::nullopt
                                                                      : std::optional(true);
  // Values may hit a class by chance, but not in row after row while their neighbours miss. Facts
  // do.
  const bool may_be_fact = is_as_long && !roles.facts.columns.empty();
  if (only_it_has_classes && !may_be_fact && all >= (only_it_is_whole ? 2 : 8)) return true;
  if (is_as_long)
    return only_it_has_classes && only_it_is_whole ? std::nullopt : std::optional(false);
  if (known.empty() || (fractions > 0 && classes < numbers)) return false;
  if (only_it_is_whole && classes > 0 && (all >= 8 || classes == all)) return true;
  return std::nullopt;
}

class SeriesRoleFinder : Roles {
 public:
  SeriesRoleFinder(const Table& table, const ReadOptions& options)
      : table_(table), names_(table.names), rows_(table.sample), options_(options) {}

  Roles find() && {
    if (rows_.empty()) reject("the file has no series");
    take_ignored_and_facts();
    take_stated(group, "group_column", options_.group_column, table_, options_);
    take_stated(tag, "channel_column", options_.channel_column, table_, options_);
    take_stated(id, "id_column", options_.id_column, table_, options_);
    const std::string trained = remembered(options_, "label_column");
    if (is_chosen_) label = find_column(names_, options_.label_column);
    if (!is_chosen_ && !trained.empty() && !parse_finite(trained))
      label = find_name(names_, trained);
    facts.exclude(label, "label_column");
    if (label && is_aside(*label))
      reject("the label's column is among {}", option_named("ignore_columns"));
    set_aside_unused_columns();
    const std::vector<std::size_t> odd = oddly_named_columns();
    if (!is_chosen_ && !label) label = find_label(odd, trained);
    if (facts.are_by_memory && (parse_unsigned(trained) || names_.empty()))
      move_numbered_facts(trained);
    if (is_automatic_) reject_time_steps(odd);
    if (is_automatic_ && odd.empty()) reject_many_odd();
    is_label_guessed =
        label && !is_chosen_ && (*label >= names_.size() || !is_label_name(names_[*label]));
    for (const std::size_t column : odd) {
      if (column != label) set_aside_odd(column, odd);
    }
    if (label) assign(label, "label_column", label, names_);
    reject_words_among_values();
    arrange_values();
    facts.note(schema, names_);
    return std::move(*this);
  }

 private:
  bool has(std::size_t column, Kind kind) const { return count_in(rows_, column, kind) > 0; }
  bool is_unique(std::size_t column) const { return distinct_in(rows_, column) == rows_.size(); }
  static Diagnostic as(const char* option, std::size_t column) {
    return option_named(option, choice_for({}, column));
  }

  void take_ignored_and_facts() {
    aside = find_ignored(names_, options_);
    facts = Facts::find(names_, options_);
    for (const std::size_t column : aside) facts.exclude(column, "ignore_columns");
    aside.insert(aside.end(), facts.columns.begin(), facts.columns.end());
    for (const std::string& name : remembered_list(options_, "ignore_columns")) {
      const auto column = parse_unsigned(name) ? Role() : find_name(names_, name);
      if (column && !is_aside(*column) && lowered(name) != lowered(options_.label_column))
        aside.push_back(*column);
    }
  }

  /// Where a table to predict lacks the label, static columns that came after it come one earlier.
  void move_numbered_facts(const std::string& trained) {
    const auto place = std::max<std::size_t>(parse_unsigned(trained).value_or(SIZE_MAX), 1);
    for (std::size_t i = 0; i < facts.columns.size(); ++i) {
      std::size_t& column = facts.columns[i];
      if (!facts.is_numbered(i)) continue;
      if (label && (*label < column) != (place <= column))
        reject("the label is not where it was in training, so give the numbers of {}",
               option_named("static_columns"));
      if (label || column < place) continue;
      aside.erase(std::ranges::find(aside, column));
      aside.push_back(--column);
    }
  }

  /// Row numbers, as pandas and R write them, and the empty columns beside a sheet's table.
  void set_aside_unused_columns() {
    const auto is_index = [](const TextRow& row) {
      return number_in(row, 0) >= 0 && !has_fraction(number_in(row, 0));
    };
    for (std::size_t i = 0; i < names_.size() && aside.size() < 100; ++i) {
      if (i == label || is_aside(i)) continue;
      const bool is_blank = names_[i].empty() && !has(i, Kind::number) && !has(i, Kind::text);
      const bool names_rows = i == 0 && names_[i].empty() &&
                              (label || std::ranges::any_of(names_, is_label_name) ||
                               (rows_.size() >= 3 && is_unique(0) &&
                                (std::ranges::all_of(rows_, is_index) ||
                                 (has(0, Kind::text) && oddly_named_columns().size() > 1))));
      const bool is_id = is_one_of(names_[i], "id");
      if (is_id && !id) id = i;
      if (is_blank || names_rows || is_id || is_one_of(names_[i], "index") ||
          lowered(names_[i]) == "unnamed: 0")
        aside.push_back(i);
    }
  }

  /// The columns that are not numbered as most are, such as t1, t2 and so on; and how many are.
  std::pair<std::vector<std::size_t>, std::size_t> odd_and_alike() const {
    std::map<std::string, std::size_t> uses;
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!facts.has(i)) ++uses[stem_of(names_[others.emplace_back(i)])];
    }
    if (others.empty()) return {};
    const std::size_t usual = uses[stem_of(names_[others[others.size() / 2]])];
    std::vector<std::size_t> odd;
    std::size_t alike = 0;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (is_aside(i)) continue;
      const bool is_alike =
          usual > 1 && uses[stem_of(names_[i])] + 1 >= std::max<std::size_t>(usual, 3);
      is_alike ? void(++alike) : odd.push_back(i);
    }
    return {odd, alike};
  }

  /// Where nearly all names are numbered alike: the few others.
  std::vector<std::size_t> oddly_named_columns() const {
    auto [odd, alike] = odd_and_alike();
    if (alike < 2 || odd.size() > std::min<std::size_t>(5, alike)) odd.clear();
    return odd;
  }

  /// More than a few could be points, but beside four times as many they are more likely facts.
  void reject_many_odd() const {
    auto [odd, alike] = odd_and_alike();
    if (label) std::erase(odd, *label);
    if (odd.size() < 5 || 4 * odd.size() > alike) return;
    reject(
        "{} columns, from {} to {}, are not named like the values; name them with {} if they are "
        "facts about the case or with {}, or use {} if they are points",
        odd.size(), excerpt(names_[odd.front()]), excerpt(names_[odd.back()]),
        option_named("static_columns"), option_named("ignore_columns"),
        option_named("layout", "rows"));
  }

  Role find_label(const std::vector<std::size_t>& odd, const std::string& trained) const {
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (is_label_name(names_[i]) && !is_aside(i)) return i;
    }
    if (!odd.empty()) return odd.front();
    std::size_t first = 0;
    while (is_aside(first)) ++first;
    if (first >= names_.size() && !names_.empty()) return std::nullopt;
    const bool is_named_as_value =
        first + 1 < names_.size() &&
        (stem_of(names_[first]) == stem_of(names_[first + 1]) ||
         (names_.size() > 5 && std::ranges::count(names_, stem_of(names_[first]), stem_of) > 2));
    if (!options_.to_predict) {
      // R and pandas number a label's column like the others, so only fractions show that it is
      // none.
      return is_named_as_value && !are_whole(rows_, first) ? std::nullopt : Role(first);
    }
    const std::size_t place = parse_unsigned(trained).value_or(0);
    std::size_t column = trained == "last" ? last_column : place > 0 ? place - 1 : first;
    if (!names_.empty() && column == last_column) column = names_.size() - 1;
    if (column != last_column && column >= std::max(names_.size(), rows_[0].size()))
      return std::nullopt;
    const auto verdict = holds_labels(rows_, *this, column, *options_.to_predict);
    if (!verdict && !is_named_as_value && !wants_labels(options_))
      reject("cannot tell whether {} holds labels or values; use {} or {}",
             column == last_column ? "the last column" : fmt::format("column {}", column + 1),
             as("label_column", column), option_named("label_column", "none"));
    return verdict.value_or(wants_labels(options_)) ? Role(column) : std::nullopt;
  }

  /// A time that would be a value or the label shows that a row is a time step, not a series.
  void reject_time_steps(const std::vector<std::size_t>& odd) const {
    for (std::size_t i = 0; i < rows_[0].size(); ++i) {
      // Beside many points, or ones that are named as such, a date is that of the series.
      const bool is_remark =
          std::ranges::count(odd, i) > 0 && !has(i, Kind::number) &&
          (names_.size() > 16 ||
           is_one_of(stem_of(names_[names_.size() / 2]) + ".", ". t. v. time. point."));
      if (is_aside(i) || (i == label ? is_chosen_ : is_remark)) continue;
      const bool is_named = i < names_.size() && is_time_name(names_[i]) &&
                            std::ranges::count(names_, names_[i]) == 1;
      const bool holds_times =
          std::ranges::count(table_.clocks, i) > 0 || std::ranges::all_of(rows_, [&](auto& row) {
            return !number_in(row, i) && is_time(cell_in(row, i));
          });
      if (!is_named && (!holds_times || (i == label && !is_unique(i)))) continue;
      reject(
          "column {} holds times, so a row seems to be a time step; use {} if the other columns "
          "are channels, {} if each is a series, or else {}",
          i + 1, option_named("layout", "long"), option_named("layout", "columns"),
          option_named("layout", "rows"));
    }
  }

  /// A column that is neither the label nor named like the values: remarks cannot be values, but
  /// numbers could be, and what repeats could be classes or channels.
  void set_aside_odd(std::size_t column, const std::vector<std::size_t>& odd) {
    const std::string name = excerpt(names_[column]);
    const bool repeats = distinct_in(rows_, column) > 1 && !is_unique(column);
    // All rows of a case have its label. There are more cases than channels.
    const auto names_cases = [&](std::size_t key) {
      std::set<std::pair<std::string_view, std::string_view>> cases;
      for (const TextRow& row : rows_)
        cases.emplace(cell_in(row, key), label ? cell_in(row, *label) : "");
      return key != label && key != group && crosses(rows_, column, key) &&
             cases.size() == distinct_in(rows_, key) && cases.size() >= distinct_in(rows_, column);
    };
    if (!tag && ((id && names_cases(*id)) || std::ranges::any_of(odd, names_cases) ||
                 (repeats && is_tag_name(names_[column]))))
      reject(
          "column {} ({}) seems to name each row's channel; use {} if the rows of a case are one "
          "series, or else {}",
          column + 1, name, as("channel_column", column), as("ignore_columns", column));
    const bool is_guess = is_label_guessed && !options_.to_predict;
    if (has(column, Kind::number) && std::ranges::count(table_.clocks, column) == 0)
      reject(
          "column {} ({}) is not named like the values; use {} if it is a fact about the case, "
          "leave it out with {} or {}, or rename it{}",
          column + 1, name, as("static_columns", column), as("ignore_columns", column),
          as("group_column", column),
          is_guess ? compose("; if it is the label, use {}", as("label_column", column))
                   : Diagnostic());
    if (is_guess && has(column, Kind::text) && !is_unique(column) &&
        2 * count_in(rows_, column, Kind::text) > rows_.size())
      reject("the label may be {} or {}; use {} or {}", excerpt(names_[*label]), name,
             as("label_column", *label), as("label_column", column));
    aside.push_back(column);
  }

  void reject_words_among_values() const {
    const std::size_t width = rows_[0].size();
    for (const std::size_t i : {std::size_t{0}, std::size_t{1}, width - 1}) {
      if (is_aside(i) || (i + 1 == width && is_aside(last_column)) ||
          kind_of(cell_in(rows_[0], i)) != Kind::text || has(i, Kind::number))
        continue;
      reject("column {}: {} is not a number; if it is the label, use {}", i + 1,
             excerpt(rows_[0][i]), as("label_column", i));
    }
  }

  /// Points go by the numbers in their names, and names such as x1, y1, x2, y2 are several
  /// channels.
  void arrange_values() {
    TextRow points;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      if (!is_aside(i)) points.push_back(names_[i]);
    }
    schema.channels = 1;
    schema.point_names = points;
    TextRow stems;
    std::map<std::string, std::size_t> channels;
    std::vector<std::pair<std::size_t, std::uint64_t>> places;
    for (const std::string& name : points) {
      const std::size_t end = name.find_last_of("0123456789") + 1;
      const std::size_t start = end == 0 ? 0 : name.find_last_not_of("0123456789", end - 1) + 1;
      const auto number = parse_unsigned(std::string_view(name).substr(start, end - start));
      if (!number || (start > 1 && name[start - 1] == '.' && name[start - 2] <= '9')) return;
      const auto [found, is_new] =
          channels.try_emplace(name.substr(0, start) + name.substr(end), stems.size());
      if (is_new) stems.push_back(found->first);
      places.emplace_back(found->second, *number);
    }
    std::vector<std::size_t> sorted(places.size());
    std::iota(sorted.begin(), sorted.end(), 0);
    std::ranges::stable_sort(sorted, {}, [&](std::size_t i) { return places[i]; });
    // Lags and wavenumbers fall, but times do not.
    if (stems.size() == 1 && are_distinct(points) &&
        (is_one_of(stems[0], "t t_ time time_") ||
         !std::ranges::is_sorted(places, std::greater()))) {
      // Hours or months may start again, as in h22, h23, h0.
      const auto turn = std::ranges::is_sorted_until(places);
      if (places.size() > 4 && places.back() < places[0] && std::is_sorted(turn, places.end())) {
        if (!is_automatic_ || options_.to_predict) return;
        reject(
            "the column {} comes before {}; put the columns in the order of time, or use {} if "
            "they are",
            excerpt(points[0]), excerpt(points.back()), option_named("layout", "rows"));
      }
      for (std::size_t i = 0; i < points.size(); ++i) schema.point_names[i] = points[sorted[i]];
      if (turn != places.end()) order = sorted;
    }
    const bool may_be_several =
        options_.to_predict ? options_.to_predict->schema.channels != 1 + facts.columns.size()
                            : is_automatic_;
    const std::size_t length =
        stems.size() < 2 || !may_be_several || tag ? 0 : places.size() / stems.size();
    if (length < 3 || stem_of(stems[0]).empty() || places[sorted[0]].second > 1) return;
    for (std::size_t i = 0; i < sorted.size(); ++i) {
      if (places[sorted[i]] != std::pair(i / length, places[sorted[0]].second + i % length) ||
          i >= length * stems.size())
        return;
    }
    order = sorted;
    schema = {.channels = stems.size(), .channel_names = stems, .reading = schema.reading};
  }

  const Table& table_;
  Names names_;
  TextRows rows_;
  const ReadOptions& options_;
  bool is_chosen_ = !options_.label_column.empty();
  bool is_automatic_ = options_.layout == ReadOptions::Layout::automatic;
};

}  // namespace

Roles roles_of_series(const Table& table, const ReadOptions& options) {
  return SeriesRoleFinder(table, options).find();
}

}  // namespace shapejit::read
