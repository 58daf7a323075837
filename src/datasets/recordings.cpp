#include "datasets/recordings.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/fail.hpp"
#include "base/labels.hpp"
#include "datasets/read_options.hpp"
#include "datasets/room.hpp"
#include "datasets/row.hpp"
#include "series/windower.hpp"

namespace shapejit::datasets {
namespace {

namespace fs = std::filesystem;

/// Turns recordings into series, and keeps count of what it leaves out.
class Cutter {
 public:
  Cutter(const ReadOptions& options, std::string source)
      : options_(options), room_(options), data_{.source = std::move(source)} {}

  /// All recordings are brought to one time step: the model's, or else that of the slowest.
  void settle_time_step(std::span<const SortedSteps> files) {
    std::vector<double> found;
    for (const SortedSteps& steps : files) {
      for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
        end = steps.end_of_recording(first);
        const double step = steps.time_step(first, end, found.empty() ? 0 : found[0]);
        if (step > 0) found.push_back(step);
      }
    }
    const double trained = options_.to_predict ? options_.to_predict->schema.time_step : 0;
    schema_.time_step = trained > 0 && !found.empty() ? trained : series::common_step(found);
  }

  /// What is set in `given` holds for all rows.
  void add(const SortedSteps& steps, const Step& given = {}) {
    if (data_.channels == 0) {
      data_.channels = steps.channels;
      schema_.channels = steps.channels;
      schema_.channel_names = steps.channel_names;
      schema_.reading = steps.reading;
    }
    if (steps.channels != data_.channels)
      reject("{}: the recording has {} channel(s), but the first has {}", steps.source,
             steps.channels, data_.channels);
    has_labels_ =
        has_labels_ || (wants_labels(options_) &&
                        (!given.label.empty() || (steps.reading.contains("label_column") &&
                                                  steps.reading.at("label_column") != "none")));
    const double limit = gap_limit(options_, steps.median_step());
    for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
      end = steps.end_of_recording(first);
      Recording recording{steps, first, given};
      try {
        recording.ratio = series::rows_per_step(steps.time_step(first, end, schema_.time_step),
                                                schema_.time_step);
      } catch (const InputError& error) {
        reject("{}: {}", steps.source, error.diagnostic());
      }
      std::size_t start = first;
      for (std::size_t i = first + 1; i < end; ++i) {
        if (steps[i].time - steps[i - 1].time <= limit) continue;
        if (gaps_++ == 0) first_gap_ = fmt::format("{}:{}", steps.source, steps[i].line);
        if (options_.window > 0) add_stretch(recording, std::exchange(start, i), i);
      }
      add_stretch(recording, start, end);
    }
  }

  Dataset finish() && {
    if (gaps_ > 0) {
      warn(options_,
           compose("{}: a gap in time comes before this row, and there are {} in all; {}; {} sets "
                   "how long a gap is",
                   first_gap_, gaps_,
                   options_.window > 0 ? "no window crosses one" : "the series go on across them",
                   option_named("max_gap")));
    }
    if (data_.size() == 0)
      reject("{}: no recording has {} rows{} without a gap; use a shorter {}", data_.source,
             options_.window, has_labels_ ? " with labels" : "", option_named("window"));
    if (too_short_ > 0)
      warn(options_, compose("{}: {} recordings or stretches between gaps are shorter than the "
                             "window, and are left out",
                             data_.source, too_short_));
    if (unlabelled_ > 0)
      warn(options_, compose("{}: {} windows are mostly without a label, and are left out",
                             data_.source, unlabelled_));
    data_.schema = std::make_shared<Schema>(std::move(schema_));
    return std::move(data_);
  }

 private:
  struct Recording {
    const SortedSteps& steps;
    std::size_t first;
    const Step& given;
    double ratio = 1;
  };

  void add_rows(const SortedSteps& steps, std::size_t first, std::size_t end,
                series::Windower& windower) const {
    for (std::size_t i = first; i < end; ++i) {
      const Step step = steps[i];
      for (std::size_t c = 0; c < steps.channels; ++c) {
        if (!std::isnan(step.values[c]) || options_.missing != ReadOptions::Missing::error)
          continue;
        reject(
            "{}:{}: the value of channel {} is missing; {} fills such gaps", steps.source,
            step.line,
            steps.channel_names.empty() ? std::to_string(c + 1) : excerpt(steps.channel_names[c]),
            option_named("missing", "interpolate"));
      }
      windower.add(step.values);
    }
    if (const auto empty = windower.close())
      reject("{}:{}: every value of channel {} is missing from here on", steps.source,
             steps[first].line, *empty + 1);
  }

  /// That of most rows, or of the middle one in a tie. Empty if most have none.
  std::string_view label_of(const SortedSteps& steps, std::size_t first, std::size_t end) const {
    std::map<std::string_view, std::size_t> counts;
    for (std::size_t i = first; i < end; ++i)
      counts[steps[i].label] += i == (first + end) / 2 ? 3 : 2;
    if (options_.window > 0)
      return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
          ->first;
    counts.erase("");
    if (counts.empty())
      reject("{}:{}: the recording has no label", steps.source, steps[first].line);
    if (same_label(counts.begin()->first, counts.rbegin()->first)) return counts.begin()->first;
    reject(
        "{}:{}: the recording has several labels, such as {} and {}; cut it with {}, or tell "
        "recordings apart with {}",
        steps.source, steps[first].line, excerpt(counts.begin()->first),
        excerpt(counts.rbegin()->first), option_named("window"), option_named("id_column"));
  }

  void add_stretch(const Recording& recording, std::size_t first, std::size_t end) {
    const auto& [steps, origin, given, ratio] = recording;
    const auto rows = static_cast<std::size_t>(static_cast<double>(end - first) / ratio + 0.5);
    if (rows < options_.window) {
      ++too_short_;
      return;
    }
    const std::size_t most = options_.window > 0 ? options_.window : rows + 1;
    const std::size_t count = (rows + 1 - most) / (options_.step > 0 ? options_.step : most) + 1;
    room_.extend(data_.values, count * most * steps.channels,
                 steps.bytes() + 16 * rows * steps.channels + 200 * (data_.size() + count));
    series::Windower windower(steps.channels, {options_.window, options_.step}, ratio);
    add_rows(steps, first, end, windower);
    while (const auto window = windower.next(data_.values)) {
      const std::size_t start = first + window->first;
      const std::size_t length = window->length;
      if (has_labels_) {
        const std::string_view label =
            given.label.empty() ? label_of(steps, start, first + window->end) : given.label;
        if (label.empty()) data_.values.resize(data_.values.size() - length * steps.channels);
        if (label.empty() && ++unlabelled_ > 0) continue;
        data_.labels.emplace_back(label);
      }
      const Step step = steps[start];
      data_.lengths.push_back(length);
      data_.starts.push_back(std::llround(static_cast<double>(start - origin) / ratio));
      data_.recordings.push_back(to_utf8(fmt::format(
          "{}{}{}", given.id, given.id.empty() || step.id.empty() ? "" : ":", step.id)));
      if (given.id.empty()) data_.lines.push_back(step.line);
      if (!given.group.empty() || !options_.group_column.empty())
        data_.groups.push_back(to_utf8(given.group.empty() ? step.group : given.group));
    }
  }

  const ReadOptions& options_;
  Room room_;
  Dataset data_;
  Schema schema_;
  bool has_labels_ = false;
  std::size_t gaps_ = 0;
  std::string first_gap_;
  std::size_t too_short_ = 0;
  std::size_t unlabelled_ = 0;
};

/// Sorted, and without hidden ones.
std::vector<fs::path> entries_of(const fs::path& folder, bool folders) {
  std::vector<fs::path> found;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    const bool is_litter =
        name.starts_with('.') || name == "Thumbs.db" || name == "desktop.ini" || name == "__MACOSX";
    if (!is_litter && entry.is_directory() == folders) found.push_back(entry.path());
  }
  if (error) reject("cannot read {}: {}", folder.string(), error.message());
  std::ranges::sort(found);
  return found;
}

std::string group_of(const fs::path& file, const std::optional<std::regex>& pattern) {
  if (!pattern) return "";
  const std::string name = file.filename();
  std::smatch match;
  if (std::regex_search(name, match, *pattern) && match[1].length() > 0) return match[1];
  reject("{}: {} captures nothing in the file's name", file.string(),
         option_named("group_pattern"));
}

std::optional<std::regex> compiled(const std::string& pattern) {
  if (pattern.empty()) return std::nullopt;
  try {
    std::regex result(pattern);
    if (result.mark_count() > 0) return result;
  } catch (const std::regex_error& error) {
    reject("{} is no regular expression: {}", option_named("group_pattern"), error.what());
  }
  reject("{} needs a capture in parentheses, such as ^([a-z]+)_", option_named("group_pattern"));
}

}  // namespace

Dataset read_long(StepSource& steps, const ReadOptions& options) {
  Cutter cutter(options, steps.source);
  const SortedSteps sorted(steps, options);
  cutter.settle_time_step({&sorted, 1});
  cutter.add(sorted);
  return std::move(cutter).finish();
}

Dataset read_columns(StepSource& steps, const ReadOptions& options) {
  const SortedSteps sorted(steps, options);
  Room(options).require(3 * sorted.bytes());
  Dataset data{
      .channels = 1,
      .source = steps.source,
      .recordings = steps.channel_names,
      .schema = std::make_shared<Schema>(Schema{.channels = 1,
                                                .time_step = sorted.time_step(0, sorted.size()),
                                                .reading = steps.reading})};
  for (std::size_t c = 0; c < steps.channels; ++c) {
    Row row{{}, 1};
    for (std::size_t i = 0; i < sorted.size(); ++i) row.values.push_back(sorted[i].values[c]);
    try {
      data.lengths.push_back(row.append_to(data.values, options.missing));
    } catch (const InputError& error) {
      reject("{}: column {}: {}", steps.source,
             steps.channel_names.empty() ? std::to_string(c + 1) : excerpt(steps.channel_names[c]),
             error.diagnostic());
    }
  }
  // Names that repeat are classes.
  if (wants_labels(options) && options.label_column != "none" &&
      2 * Labels::from_text(steps.channel_names).names.size() <= steps.channel_names.size())
    data.labels = std::exchange(data.recordings, {});
  return data;
}

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> classes = entries_of(folder, true);
  if (classes.empty()) return entries_of(folder, false);
  std::vector<fs::path> files;
  for (const fs::path& subfolder : classes) {
    if (const auto deeper = entries_of(subfolder, true); !deeper.empty())
      reject("{}: a class's folder must hold recordings, but it holds the folder {}",
             subfolder.string(), deeper[0].filename().string());
    std::ranges::copy(entries_of(subfolder, false), std::back_inserter(files));
  }
  return files;
}

Dataset read_folder(const fs::path& folder, const ReadOptions& given) {
  const auto pattern = compiled(given.group_pattern);
  ReadOptions options = given;
  Cutter cutter(options, folder.string());
  const std::vector<fs::path> files = files_in(folder);
  if (files.empty()) reject("{}: this is a folder, and it holds no recordings", folder.string());
  std::vector<SortedSteps> recordings;
  Room room(options);
  std::uint64_t held = 0;
  for (const fs::path& file : files) {
    LongTable table(std::make_unique<LineReader>(file, options), options);
    const SortedSteps& steps = recordings.emplace_back(table, options);
    room.require(held += steps.bytes());
    if (steps.size() == 1)
      reject("{}: the recording has one row, but each time step must have a row", file.string());
    if (recordings.size() == 1 && has_distinct_names(steps.channel_names))
      options.channel_names = steps.channel_names;
  }
  cutter.settle_time_step(recordings);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const fs::path name = files[i].lexically_relative(folder);
    cutter.add(recordings[i], {name.native(), group_of(files[i], pattern),
                               checked_label(name.parent_path().string())});
  }
  return std::move(cutter).finish();
}

Dataset cut_windows(const Dataset& whole, const ReadOptions& options) {
  Cutter cutter(options, whole.source);
  const std::vector<SeriesView> series = whole.series();
  for (std::size_t i = 0; i < series.size(); ++i) {
    ArraySteps steps(series[i], whole.source);
    steps.reading = whole.schema->reading;
    steps.reading.erase("label_column");
    steps.channel_names = whole.schema->channel_names;
    cutter.add({steps, options}, {std::to_string(i + 1), "",
                                  whole.labels.empty() ? std::string_view() : whole.labels[i]});
  }
  return std::move(cutter).finish();
}

ArraySteps::ArraySteps(const SeriesView& series, std::string name)
    : series_(series), values_(series.channels()) {
  source = std::move(name);
  channels = series.channels();
  if (series.schema() != nullptr) channel_names = series.schema()->channel_names;
}

bool ArraySteps::next(Step& step) {
  if (time_ == series_.length()) return false;
  for (std::size_t c = 0; c < channels; ++c) values_[c] = series_(c, time_);
  step = {.values = values_, .line = ++time_};
  return true;
}

}  // namespace shapejit::datasets
