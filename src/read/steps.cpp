#include <cmath>

#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/options.hpp"
#include "read/recording.hpp"
#include "read/rows.hpp"

namespace shapejit::read {

StepReader::StepReader(Table& table, const ReadOptions& options, Log& log)
    : roles(roles_of_steps(table, options)), table_(table), options_(options), log_(log) {
  if (!log.room) log.room = std::make_unique<Room>(options);
  roles.apply_to(table);
  if (roles.time) find_clock();
  if (!roles.time && (!options.time_format.empty() || options.time_unit > 0))
    reject("no column is known to hold times; name it with {}", option_named("time_column"));
  if (unit_ > 0) roles.schema.reading["time_unit"] = fmt::format("{}s", unit_);
  if (unit_ > 0 && options.max_gap > 0)
    roles.schema.reading["max_gap"] = fmt::format("{}s", options.max_gap * unit_);
}

void StepReader::find_clock() {
  const std::size_t column = *roles.time;
  const auto stamp = [&](const TextRow& row) {
    return fmt::format("{}{}{}", roles.date ? cell_in(row, *roles.date) : "", roles.date ? " " : "",
                       cell_in(row, column));
  };
  unit_ = 1;
  if (std::ranges::count(table_.clocks, column) > 0) return;
  const std::string known = remembered(options_, "time_format");
  const bool is_known = options_.time_format.empty() && !known.empty() &&
                        Clock(known).preview(stamp(table_.sample[0]));
  std::string format = is_known ? known : options_.time_format;
  // Such as 20260301080000 are no plain numbers, or there would be a gap after each minute.
  const std::size_t digits = cell_in(table_.sample[0], column).size();
  const char* const compact = digits == 8 ? "%Y%m%d" : "%Y%m%d%H%M%S";
  if (format.empty() && options_.time_unit == 0 &&
      (digits == 14 || (digits == 8 && is_one_of(cell_in(table_.names, column), "date"))) &&
      std::ranges::all_of(table_.sample, [&](const TextRow& row) {
        return number_in(row, column) >= 19 * std::pow(10, digits - 2) &&
               are_whole({&row, 1}, column) && Clock(compact).preview(stamp(row));
      }))
    format = compact;
  if (!format.empty() || kind_of(cell_in(table_.sample[0], column)) == Kind::text) {
    clock_.emplace(format);
    for (const TextRow& row : table_.sample) clock_->preview(stamp(row));
    if (!format.empty()) roles.schema.reading["time_format"] = format;
    return;
  }
  const auto unit_in = [&](const TextRow& row) {
    const TextRow words = words_of(cell_in(row, column));
    return words.empty()                  ? 0
           : seconds_in(words.back()) > 0 ? seconds_in(words.back())
                                          : seconds_in(words[0]);
  };
  const bool is_same_column =
      remembered(options_, "time_column") == roles.schema.reading["time_column"];
  const std::string trained = is_same_column ? remembered(options_, "time_unit") : "";

  // A second is also what dates and fractions leave in a model, and says nothing of whole numbers.
  const std::array units{options_.time_unit,
                         unit_in(table_.names),
                         unit_in(table_.units),
                         unit_of_epoch(number_in(table_.sample[0], column).value_or(0)),
                         trained.empty() || trained == "1s" ? 0 : parse_duration(trained),
                         are_whole(table_.sample, column) ? 0.0 : 1.0};
  const auto* const found = std::ranges::find_if(units, [](double unit) { return unit > 0; });
  unit_ = found == units.end() ? 0 : *found;
}

bool StepReader::read(std::size_t most) {
  return table_.at.placing([&] {
    const Deadline deadline = after_milliseconds(20);
    for (std::size_t count = 0; count < most; ++count) {
      if (count > 0 && most < SIZE_MAX && !table_.at.arrives_by(deadline)) break;
      values_.clear();
      if (!table_.next(values_)) return false;
      add_row();
    }
    return true;
  });
}

Recording& StepReader::recording_of_row() {
  bool is_same = rows_ > 0;
  for (std::size_t i = 0; const auto& role : {roles.id, roles.group, roles.tag}) {
    if (std::string& key = key_[i++]; role && (table_.text(*role) != key || key.empty())) {
      key = table_.text(*role);
      if (key.empty() && i != 2) reject("the row has no {}", i == 1 ? "id" : "channel's name");
      is_same = false;
    }
  }
  if (!is_same) current_ = by_key_.try_emplace(key_, log_.recordings.size()).first->second;
  if (current_ < log_.recordings.size()) return log_.recordings[current_];
  log_.bytes += 1000 + 4 * (key_[0].size() + key_[1].size() + key_[2].size());
  return log_.recordings.emplace_back(
      Recording{.source = table_.at.source,
                .channels = roles.schema.channels,
                .name = to_utf8(key_[0]),
                .tag = to_utf8(key_[2]),
                .group = roles.group ? std::optional(to_utf8(key_[1])) : std::nullopt,
                .has_times = roles.time.has_value(),
                .time_unit = unit_});
}

void StepReader::add_row() {
  const std::size_t channels = roles.schema.channels;
  const std::size_t found = values_.size();
  if (found > channels) reject("the row has {} values, but the others have {}", found, channels);
  values_.resize(channels, NAN);
  rearrange(values_, roles.order, spare_);
  const auto gap = std::ranges::find_if(values_, [](double x) { return std::isnan(x); });
  // A series in a column may end early.
  if (gap != values_.end() && options_.missing == ReadOptions::Missing::error &&
      options_.layout != ReadOptions::Layout::columns) {
    const Names names = roles.schema.channel_names;
    const std::size_t channel = gap - values_.begin();
    reject("{}the value of channel {} is missing; {} fills such gaps",
           found < channels ? "the row ends early, and " : "",
           names.empty() ? std::to_string(channel + 1) : excerpt(names[channel]),
           option_named("missing", "interpolate"));
  }
  if (roles.label && wants_labels(options_) && table_.text(*roles.label) != label_cell_) {
    label_cell_ = table_.text(*roles.label);
    const std::string label = table_.label(*roles.label);
    label_ = is_label(label) ? &*log_.labels.insert(checked_label(label)).first : nullptr;
    log_.bytes += label.size();
  }
  std::string_view stamp =
      roles.time && (clock_ || options_.keeps_times) ? table_.text(*roles.time) : "";
  if (roles.date) stamp = stamp_.assign(table_.text(*roles.date)).append(" ").append(stamp);
  const double time = roles.time ? time_of(stamp) : 0;

  Recording& recording = recording_of_row();
  log_.bytes += 2 * sizeof(Mark) + sizeof(double) * channels + (options_.keeps_times ? 96 : 0);
  if (recording.values.size() + channels > recording.values.capacity()) {
    const std::size_t held = sizeof(double) * recording.values.size();
    log_.room->extend(
        recording.values, channels, std::max(log_.bytes, held) - held,
        by_key_.size() == 1 && wants_labels(options_) ? table_.at.fraction_read() : std::nullopt);
    recording.marks.reserve(
        std::min(recording.values.capacity() / channels, 8 * recording.size() + 1));
  }
  if (rows_ % 1024 == 0) log_.room->require(log_.bytes);
  recording.values.insert(recording.values.end(), values_.begin(), values_.end());
  recording.marks.push_back({time, label_, table_.at.line, rows_++});
  if (options_.keeps_times && roles.time) recording.time_texts.emplace_back(stamp);
}

double StepReader::time_of(std::string_view text) {
  const double time = clock_ ? clock_->read(text).value_or(NAN)
                             : table_.number(*roles.time) * (unit_ > 0 ? unit_ : 1);
  if (std::abs(time) < 1e100) return time;
  reject(
      "column {}: {} is no time that is understood; state how times are spelled with {}, or use {} "
      "and {} to keep the rows in the file's order",
      *roles.time + 1, excerpt(table_.text(*roles.time)), option_named("time_format"),
      option_named("time_column", "none"),
      option_named("ignore_columns", std::to_string(*roles.time + 1)));
}

void add_series(Log& log, const Dataset& data, const ReadOptions& options) {
  if (!log.room) log.room = std::make_unique<Room>(options);
  log.room->require(log.bytes += 2 * sizeof(double) * data.values.size() + 500 * data.size());
  const double* next = data.values.data();
  for (std::size_t i = 0; i < data.size(); ++i) {
    Recording& recording = log.recordings.emplace_back(
        Recording{.source = data.source,
                  .channels = data.channels,
                  .values = std::vector<double>(data.channels * data.lengths[i]),
                  .name = std::to_string(i + 1),
                  .label = data.labels.empty() ? "" : data.labels[i],
                  .time_unit = data.schema->time_step > 0 ? 1.0 : 0.0,
                  .fixed_step = data.schema->time_step});
    if (!data.groups.empty()) recording.group = data.groups[i];
    for (std::size_t c = 0; c < data.channels; ++c) {
      for (std::size_t t = 0; t < data.lengths[i]; ++t)
        recording.values[t * data.channels + c] = *next++;
    }
  }
}

}  // namespace shapejit::read
