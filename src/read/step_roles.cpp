#include <cmath>
#include <numeric>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/options.hpp"
#include "read/roles.hpp"
#include "read/times.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::read {

void Roles::assign(Role& role, const char* option, Role column, Names names) {
  role = column;
  if (column) aside.push_back(*column);
  schema.reading[option] = column ? choice_for(names, *column) : "none";
}

bool Roles::take_stated(Role& role, const char* option, const std::string& choice,
                        const Table& table, const ReadOptions& options) {
  std::size_t width = table.names.size();
  for (const TextRow& row : table.sample)
    width = table.names.empty() ? std::max(width, row.size()) : width;
  const std::string known = choice.empty() ? remembered(options, option) : choice;
  Role column;
  if (!choice.empty() || known == "none") {
    column = find_column(table.names, known);
    if (column == last_column) column = width - 1;
    if (column >= width) reject("there is no column {}: the rows have {}", *column + 1, width);
  } else if (!known.empty()) {
    const auto number = parse_unsigned(known).value_or(0);
    const bool is_place =
        number > 0 && number <= width && choice_for(table.names, number - 1) == known;
    column = is_place ? number - 1 : find_name(table.names, known);
  }
  if (column || known == "none") assign(role, option, column, table.names);
  return column || known == "none";
}

void Roles::apply_to(Table& table) {
  const std::set<std::size_t> sorted(aside.begin(), aside.end());
  table.set_aside({sorted.begin(), sorted.end()});
}

bool crosses(TextRows rows, std::size_t column, std::size_t key) {
  const std::size_t count = distinct_in(rows, column);
  if (count < 2 || rows.size() < std::max<std::size_t>(2 * count, 6)) return false;
  std::set<std::pair<std::string_view, std::string_view>> pairs;
  for (const TextRow& row : rows) pairs.emplace(cell_in(row, key), cell_in(row, column));
  const std::size_t keys = distinct_in(rows, key);
  return pairs.size() == rows.size() && rows.size() > keys && 4 * rows.size() >= 3 * keys * count;
}

namespace {

class StepRoleFinder : Roles {
 public:
  StepRoleFinder(const Table& table, const ReadOptions& options)
      : table_(table), names_(table.names), rows_(table.sample), options_(options) {}

  Roles find() && {
    if (rows_.empty()) reject("the file has no rows with numbers");
    width_ = names_.empty() ? std::ranges::max_element(rows_, {}, &TextRow::size)->size()
                            : names_.size();
    if (width_ > limits::max_channels)
      reject("there are more than the limit of {} channels", limits::max_channels);
    take_stated(id, "id_column", options_.id_column, table_, options_);
    take_stated(group, "group_column", options_.group_column, table_, options_);
    take_stated(tag, "channel_column", options_.channel_column, table_, options_);
    const bool has_label =
        take_stated(label, "label_column", options_.label_column, table_, options_);
    const bool has_time = take_stated(time, "time_column", options_.time_column, table_, options_);
    is_free_.assign(width_, true);
    for (const std::size_t column : find_ignored(names_, options_))
      aside.push_back(std::min(column, width_ - (column == last_column ? 1 : 0)));
    std::erase(aside, width_);
    const auto is_column = [&](const std::string& name) {
      return find_name(names_, name) || parse_unsigned(name);
    };
    wants_tags =
        tag && (options_.to_predict || std::ranges::none_of(options_.channel_names, is_column));
    std::vector<std::size_t> values = wanted_columns();
    for (const auto& taken : {aside, values}) {
      for (const std::size_t column : taken) is_free_[column] = false;
    }
    if (!has_label && std::ranges::count_if(names_, is_label_name) == 1) {
      const std::size_t column = std::ranges::find_if(names_, is_label_name) - names_.begin();
      if (is_free_[column]) assign(label, "label_column", column, names_);
      is_free_[column] = false;
    }
    for (const TextRow& row : id || tag ? rows_ : TextRows()) {
      if (same_in(id, row) && same_in(tag, row)) chosen_rows_.push_back(row);
    }
    first_recording_ = id || tag ? chosen_rows_ : rows_;
    if (!has_time) find_time();
    if (time) find_date();
    if (time && distinct_in(first_recording_, *time) < first_recording_.size())
      reject_interleaving();
    if (values.empty()) values = other_columns();
    take_values(values);
    return std::move(*this);
  }

 private:
  std::string name_of(std::size_t column) const { return names_.empty() ? "" : names_[column]; }
  bool same_in(Role role, const TextRow& row) const {
    return !role || cell_in(row, *role) == cell_in(rows_[0], *role);
  }
  Diagnostic as(const char* option, std::size_t column) const {
    return option_named(option, choice_for(names_, column));
  }
  std::string described(std::size_t column) const {
    return fmt::format("column {} ({})", column + 1,
                       excerpt(names_.empty() ? cell_in(rows_[0], column) : names_[column]));
  }

  std::vector<std::size_t> wanted_columns() const {
    std::vector<std::size_t> columns;
    for (const std::string& name : wants_tags ? TextRow() : options_.channel_names) {
      const auto number = parse_unsigned(name).value_or(0);
      auto column = find_name(names_, name);
      if (!column && !options_.to_predict && number > 0 && number <= width_) column = number - 1;
      if (!column && names_.empty()) return {};
      if (!column)
        reject("no column is named {}, which is one of the {} channels that are needed",
               excerpt(name), options_.channel_names.size());
      columns.push_back(*column);
    }
    return columns;
  }

  bool holds_dates(std::size_t column) const {
    const std::string_view cell = cell_in(rows_[0], column);
    return std::ranges::count(table_.clocks, column) > 0 ||
           (kind_of(cell) == Kind::text &&
            (is_time(cell) || Clock(options_.time_format).preview(cell)));
  }

  /// The first recording's, with NaN for what is no number or time. Without a column, its rows'
  /// numbers.
  std::vector<double> numbers_in(Role column) const {
    std::vector<double> numbers;
    Clock clock(options_.time_format);
    for (const TextRow& row : first_recording_) {
      auto number = column ? number_in(row, *column) : std::optional<double>(numbers.size());
      numbers.push_back((number ? number : clock.preview(cell_in(row, *column))).value_or(NAN));
    }
    return numbers;
  }

  /// Whether the column nearly always moves as the times do, and at least so often.
  bool keeps_time(std::size_t column, double share) const {
    const std::vector<double> own = numbers_in(column);
    const std::vector<double> times = numbers_in(time);
    double along = 0;
    double against = 0;
    for (std::size_t i = 1; i < own.size(); ++i) {
      const double change = (own[i] - own[i - 1]) * (times[i] < times[i - 1] ? -1 : 1);
      along += change > 0 ? 1 : 0;
      against += change >= 0 ? 0 : 1;
    }
    return 10 * against <= along &&
           (along > share * static_cast<double>(own.size() - 1) || unit_of_epoch(own[0]) > 0);
  }

  bool is_named_as_clock(std::size_t column) const {
    const std::string name = name_of(column);
    const auto is_its_word = [](const std::string& word) {
      return is_one_of(word,
                       "time timestamp stamp epoch elapsed uptime clock unix utc millis micros "
                       "nanos zeit zeitstempel temps tiempo");
    };
    return is_time_name(name) || std::ranges::any_of(words_of(name), is_its_word) ||
           is_one_of(stem_of(name),
                     "xvalue ms msec sec secs second milliseconds tms t(s) t(ms) t[s] t[ms]");
  }

  /// Such as the hours or the milliseconds in a column of their own, or the time since the last
  /// row.
  bool is_part_of_clock(std::size_t column) const {
    const std::string stem = stem_of(name_of(column));
    if (time && is_one_of(stem, "dt deltat")) {
      // Unlike a difference of temperatures, it adds up to the time, in some unit.
      const std::vector<double> own = numbers_in(column);
      const std::vector<double> times = numbers_in(time);
      const double ratio = std::reduce(own.begin() + 1, own.end()) / (times.back() - times[0]);
      return std::abs(std::remainder(std::log10(ratio), 3)) < 0.01;
    }
    if (!are_whole(rows_, column) || names_.empty() ||
        lowered(names_[column]).size() != stem.size())
      return false;
    if (is_one_of(stem, "year month day weekday hour minute nsec nsecs nanosec usec")) return true;
    const auto is_coarser = [](const std::string& name) {
      return is_one_of(name, "hour minute") || is_time_name(name);
    };
    return is_one_of(stem, "min sec second ms msec millis millisecond milliseconds") &&
           std::ranges::any_of(names_, is_coarser) &&
           std::ranges::all_of(
               rows_,
               [&](auto& row) { return number_in(row, column) < (stem == "min" ? 60 : 1000); }) &&
           (stem != "min" || find_name(names_, "hour"));
  }

  /// Of several clocks, the finest.
  void find_time() {
    Role best;
    std::tuple<bool, std::size_t, bool> best_rank;
    for (std::size_t i = 0; i < width_; ++i) {
      if (!is_free_[i]) continue;
      const bool is_dated = holds_dates(i);
      if (!is_dated && (!is_named_as_clock(i) || is_part_of_clock(i))) continue;
      const std::tuple rank(is_dated || keeps_time(i, 0), distinct_in(rows_, i), is_dated);
      if ((!std::get<0>(rank) && !is_time_name(name_of(i))) || (best && rank <= best_rank))
        continue;
      best = i;
      best_rank = rank;
    }
    if (best) assign(time, "time_column", best, names_);
    if (best) is_free_[*best] = false;
  }

  /// A date and a time of day in two columns are one clock.
  void find_date() {
    for (std::size_t i = 0; i < width_ && !date; ++i) {
      if (!is_free_[i] || !holds_dates(i)) continue;
      const auto [day, clock] =
          cell_in(rows_[0], i).find(':') <= 2 ? std::pair(*time, i) : std::pair(i, *time);
      if (!Clock(options_.time_format)
               .preview(fmt::format("{} {}", cell_in(rows_[0], day), cell_in(rows_[0], clock))))
        continue;
      is_free_[i] = false;
      date = day;
      time = clock;
    }
  }

  /// Read as one, the rows of several sensors or recordings would take turns in each channel.
  void reject_interleaving() const {
    for (std::size_t i = 0; i < width_; ++i) {
      if (i == time || i == group || holds_dates(i) || !crosses(first_recording_, i, *time))
        continue;
      // A clock may start again with each label.
      if (i == label && cell_in(first_recording_[0], i) == cell_in(first_recording_[1], i))
        continue;
      if (number_in(rows_[0], i) &&
          (is_free_[i] ? is_part_of_clock(i) || is_counter(i) : i != label))
        continue;
      reject(
          "each time has a row for each of the {} values in {}; use {} if they name channels, "
          "{} if they name recordings, or {} if the rows are one recording",
          distinct_in(first_recording_, i), described(i), as("channel_column", i),
          as("id_column", i), option_named("time_column", "none"));
    }
  }

  bool is_counter(std::size_t column) const {
    const std::string name = name_of(column);
    return is_one_of(cell_in(table_.units, column), "sequence") ||
           (name.find_first_of("0123456789") > name.size() &&
            is_one_of(stem_of(name),
                      "sample samples sampleindex frame tick ticks counter seq sequence "
                      "packet packetcounter idx row step record no nr #") &&
            keeps_time(column, 0.9));
  }

  /// Row numbers, remarks, an oscilloscope's settings beside its channels, and other clocks.
  bool is_no_signal(std::size_t column, std::size_t numbers) const {
    const std::string name = name_of(column);
    if (!names_.empty() && name.empty()) return column == 0 || numbers == 0;
    if (numbers == 0 && (is_one_of(name, "comment comments note notes remark remarks") ||
                         number_in(table_.units, column)))
      return true;
    if (is_one_of(stem_of(name), "unnamed")) return column == 0 || numbers == 0;
    return lowered(name) == "index" || (tag && is_one_of(name, "unit units quality")) ||
           holds_dates(column) || is_part_of_clock(column) || is_counter(column) ||
           (is_named_as_clock(column) && keeps_time(column, 0));
  }

  /// Whether a column of whole numbers goes through the same few, row by row.
  bool cycles(std::size_t column) const {
    const std::vector<double> own = numbers_in(column);
    const std::size_t period = distinct_in(first_recording_, column);
    return period > 1 && own.size() >= 4 * period && are_whole(rows_, column) &&
           std::ranges::equal(std::span(own).subspan(period),
                              std::span(own).first(own.size() - period));
  }

  void reject_unless_channel(std::size_t column, std::size_t numbers) const {
    const std::string name = name_of(column);
    const bool has_words = count_in(rows_, column, Kind::text) > numbers;
    const bool names_rows = is_tag_name(name) && name.find_first_of("0123456789") > name.size() &&
                            (has_words ? distinct_in(rows_, column) > 1 : cycles(column));
    if (count_in(rows_, column, Kind::empty) == rows_.size() && rows_.size() > 8 &&
        options_.missing == ReadOptions::Missing::error &&
        options_.layout != ReadOptions::Layout::columns)
      reject("{} is empty in the first {} rows; leave it out with {}, or fill it with {}",
             described(column), rows_.size(), as("ignore_columns", column),
             option_named("missing", "interpolate"));
    if (!has_words && !names_rows && !is_id_name(name) && !is_time_name(name)) return;
    const std::string_view cell = cell_in(rows_[0], column);
    if (has_words && cell.find_first_of("0123456789") <= 1 &&
        2 * distinct_in(rows_, column) > rows_.size())
      reject(
          "{} has cells like {}, which are neither numbers nor known times; for times, use {} and "
          "{}",
          described(column), excerpt(cell), as("time_column", column), option_named("time_format"));
    std::size_t changes = 0;
    for (std::size_t i = 1; i < rows_.size(); ++i)
      changes += cell_in(rows_[i], column) != cell_in(rows_[i - 1], column) ? 1 : 0;
    const bool takes_turns =
        !id && !tag && 2 * changes > rows_.size() && 4 * distinct_in(rows_, column) <= rows_.size();
    if (names_rows || (has_words && takes_turns))
      reject(
          "{} seems to say what each row is of; use {} if it names channels, or {} if it names "
          "recordings",
          described(column), as("channel_column", column), as("id_column", column));
    reject("{} seems to be no channel; say what it is with {}, {}, {}, {} or {}{}",
           described(column), as("label_column", column), as("id_column", column),
           as("group_column", column), as(has_words ? "channel_column" : "time_column", column),
           as("ignore_columns", column),
           has_words ? Diagnostic()
                     : compose(", or list the channels with {}", option_named("value_columns")));
  }

  /// Evenly, or by ones: perhaps only every few rows, or starting again now and then.
  bool rises_as_clock(std::size_t column) const {
    const std::vector<double> own = numbers_in(column);
    const auto size = static_cast<double>(own.size());
    double ones = 0;
    for (std::size_t i = 1; i < own.size(); ++i) ones += own[i] == own[i - 1] + 1 ? 1 : 0;
    if (size < 16 || ones >= 0.96 * size) return size >= 16;
    const bool is_sorted = std::ranges::is_sorted(own);
    const bool is_coarse = is_sorted && ones >= 4 && own.back() - own[0] == ones;
    return own[0] < own.back() && (is_ramp(own, size / (is_coarse ? ones : 200)) ||
                                   (is_sorted && unit_of_epoch(own[0]) > 0));
  }

  std::vector<std::size_t> other_columns() const {
    std::vector<std::size_t> columns;
    std::vector<std::size_t> ramps;
    bool has_signal = false;
    for (std::size_t i = 0; i < width_; ++i) {
      const std::size_t numbers = is_free_[i] ? count_in(rows_, i, Kind::number) : 0;
      if (!is_free_[i] || is_no_signal(i, numbers)) continue;
      reject_unless_channel(i, numbers);
      columns.push_back(i);
      if (rises_as_clock(i)) ramps.push_back(i);
      has_signal =
          has_signal || ((ramps.empty() || ramps.back() != i) && distinct_in(rows_, i) > 1);
    }
    const bool is_as_trained =
        options_.to_predict && options_.to_predict->schema.channels == columns.size();
    if (ramps.empty() || !has_signal || is_as_trained ||
        options_.layout == ReadOptions::Layout::columns)
      return columns;
    reject("{} rises as a clock does; use {} if it is one, or list the channels with {}",
           described(ramps[0]), as(time ? "ignore_columns" : "time_column", ramps[0]),
           option_named("value_columns"));
  }

  void take_values(const std::vector<std::size_t>& columns) {
    if (columns.empty()) reject("the table has no column of values");
    std::vector<std::size_t> sorted = columns;
    std::ranges::sort(sorted);
    if (std::ranges::adjacent_find(sorted) != sorted.end()) reject("a channel is named twice");
    for (const Role role : {label, id, group, tag, time}) {
      if (role && std::ranges::binary_search(sorted, *role))
        reject("{} is a channel, so it can be nothing else", described(*role));
    }
    aside.clear();
    for (std::size_t i = 0; i < width_; ++i) {
      if (!std::ranges::binary_search(sorted, i)) aside.push_back(i);
    }
    for (const std::size_t column : columns) {
      if (sorted != columns)
        order.push_back(std::ranges::lower_bound(sorted, column) - sorted.begin());
      if (!names_.empty()) schema.channel_names.push_back(names_[column]);
    }
    schema.channels = columns.size();
  }

  const Table& table_;
  Names names_;
  TextRows rows_;
  const ReadOptions& options_;
  std::size_t width_ = 0;
  std::vector<bool> is_free_;
  std::vector<TextRow> chosen_rows_;
  TextRows first_recording_;
};

}  // namespace

Roles roles_of_steps(const Table& table, const ReadOptions& options) {
  return StepRoleFinder(table, options).find();
}

}  // namespace shapejit::read
