#include "read/cutter.hpp"

#include <cmath>

#include "base/report.hpp"
#include "base/text.hpp"
#include "read/encoding.hpp"
#include "read/options.hpp"
#include "shapejit/labels.hpp"

namespace shapejit::read {
namespace {

/// So many steps in a row, all much longer or all much shorter than usual, are another rate.
constexpr std::size_t steps_of_a_new_rate = 32;

/// Where the rows after `first` go back in time or take on another pace than `median`, and true; or
/// else up to where that is ruled out.
std::pair<std::size_t, bool> end_of_segment(std::span<const Mark> marks, std::size_t first,
                                            double median) {
  std::size_t run_start = first + 1;
  std::size_t run = 0;
  int direction = 0;
  for (std::size_t i = first + 1; i < marks.size(); ++i) {
    const double step = marks[i].time - marks[i - 1].time;
    if (step < 0) return {i, true};
    if (step == 0 || median == 0) continue;
    const int now = step > 1.4 * median ? 1 : 1.4 * step < median ? -1 : 0;
    if (now != std::exchange(direction, now)) run = 0;
    if (run == 0) run_start = i;
    if (now != 0 && ++run == steps_of_a_new_rate) return {run_start, true};
  }
  return {run > 0 ? run_start : marks.size(), false};
}

/// As many rows as show a pace, or all.
std::span<const Mark> first_steps(std::span<const Mark> marks, std::size_t& ticks) {
  std::size_t end = 1;
  for (ticks = 0; end < marks.size() && ticks < 64 && marks[end].time >= marks[end - 1].time; ++end)
    ticks += marks[end].time > marks[end - 1].time ? 1 : 0;
  return marks.first(end);
}

}  // namespace

Cutter::Cutter(Log& log, const ReadOptions& options, std::string source, bool is_stream)
    : log_(log),
      options_(options),
      source_(std::move(source)),
      is_stream_(is_stream),
      room_(options) {
  const auto column = log.schema.reading.find("label_column");
  has_labels_ =
      wants_labels(options) && ((column != log.schema.reading.end() && column->second != "none") ||
                                (!log.recordings.empty() && !log.recordings[0].label.empty()));
  log.schema.time_step = 0;
  wanted_step_ = options.to_predict ? options.to_predict->schema.time_step : 0;
  if (wanted_step_ == 0) wanted_step_ = options.time_step;
}

void Cutter::take_rows(bool are_last) {
  tracks_.resize(log_.recordings.size());
  if (is_stream_) log_.bytes = 0;
  for (std::size_t index = 0; index < tracks_.size(); ++index) {
    Recording& recording = log_.recordings[index];
    Track& track = tracks_[index];
    // A claim may name the row before its first. Rows are dropped only once they are most.
    const std::size_t needed = track.windower ? track.stretch_start + track.windower->first_needed()
                                              : track.dropped + track.fed;
    if (const std::size_t count = std::max(needed, track.dropped + 1) - track.dropped - 1;
        2 * count > recording.size()) {
      const auto drop = [&](auto& items, std::size_t width) {
        items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(
                                                       std::min(items.size(), count * width)));
      };
      drop(recording.values, recording.channels);
      drop(recording.marks, 1);
      drop(recording.time_texts, 1);
      track.dropped += count;
      track.planned = track.fed -= count;
    }
    if (is_stream_)
      log_.bytes +=
          1000 + recording.size() * (2 * sizeof(Mark) + 2 * sizeof(double) * recording.channels);
    plan(recording, track, are_last);
    if (!options_.to_predict && options_.channel_names.empty())
      recording.reject_ids(log_.schema.channel_names);
    enqueue(index);
  }
  if (wanted_step_ == 0 && !options_.to_predict) settle_time_step();
}

void Cutter::plan(Recording& recording, Track& track, bool are_last) const {
  track.segments.clear();
  track.next_segment = 0;
  recording.put_in_order(track.planned);
  const std::span<const Mark> marks = recording.marks;
  if (!recording.has_times) {
    if (recording.fixed_step == 0 && options_.time_step > 0) {
      recording.fixed_step = options_.time_step;
      recording.time_unit = 1;
    }
    track.segments.push_back(
        {track.planned = recording.size(), {.step = recording.fixed_step}, are_last});
    return;
  }
  for (bool is_closed = true; is_closed && (track.planned < marks.size() || track.open_pace);) {
    const std::size_t first = track.planned;
    std::size_t ticks = 0;
    const auto start = track.open_pace ? marks : first_steps(marks.subspan(first), ticks);
    const bool may_grow =
        !are_last && first + start.size() == marks.size() && start.size() < 10'000;
    if (!track.open_pace && may_grow &&
        (ticks < 3 || start.size() < std::max<std::size_t>(options_.window, 16)))
      return;
    const double median = track.open_pace ? track.open_pace->median : Pace::of(start).median;
    std::tie(track.planned, is_closed) =
        end_of_segment(marks, track.open_pace ? first - 1 : first, median);
    if (!is_closed && are_last) track.planned = marks.size();
    is_closed = is_closed || are_last;
    const Pace pace =
        track.open_pace ? *track.open_pace : Pace::of(marks.subspan(first, track.planned - first));
    track.segments.push_back({track.planned, pace, is_closed});
    track.open_pace = is_closed || pace.median == 0 ? std::nullopt : std::optional(pace);
  }
}

/// Training data is brought to the step of its slowest part that is long enough for a window.
void Cutter::settle_time_step() {
  std::vector<double> steps;
  for (const Track& track : tracks_) {
    for (std::size_t first = 0; const auto& [end, pace, is_closed] : track.segments) {
      if (end - std::exchange(first, end) < options_.window || pace.step == 0) continue;
      const bool is_alike = !steps.empty() && std::abs(pace.step / steps[0] - 1) <= 5 * pace.error;
      steps.push_back(is_alike ? steps[0] : pace.step);
    }
  }
  wanted_step_ = parse_finite(fmt::format("{:.6g}", series::common_step(steps))).value_or(0);
}

void Cutter::enqueue(std::size_t index) {
  const Track& track = tracks_[index];
  const auto& marks = log_.recordings[index].marks;
  if (track.next_segment < track.segments.size())
    queue_.emplace(!is_stream_                ? 0
                   : track.fed < marks.size() ? marks[track.fed].row
                                              : SIZE_MAX,
                   index);
}

bool Cutter::cut(Dataset& windows, std::size_t most, std::vector<Claim>* claims) {
  windows_ = &windows;
  claims_ = claims;
  if (most == SIZE_MAX && options_.window > 0) {
    std::size_t count = 0;
    for (const Recording& recording : log_.recordings)
      count += (std::max(recording.size() + 1, options_.window) - options_.window) /
                   (options_.step > 0 ? options_.step : options_.window) +
               1;
    if (wanted_step_ == 0 || log_.recordings.size() == 1)
      windows.values.reserve(
          std::min<std::size_t>(count * options_.window * log_.schema.channels, 1 << 24));
  }
  while (!queue_.empty() && windows.size() < most) {
    const std::size_t index = queue_.top().second;
    queue_.pop();
    Track& track = tracks_[index];
    const Segment& segment = track.segments[track.next_segment];
    const auto& marks = log_.recordings[index].marks;
    const auto is_its_turn = [&] {
      return !is_stream_ || queue_.empty() || marks.empty() ||
             marks[track.fed].row <= queue_.top().first;
    };
    while (track.fed < segment.end && windows.size() < most && is_its_turn()) feed(index, segment);
    if (track.fed == segment.end && segment.is_closed) close(index, segment.pace.median);
    if (track.fed == segment.end) ++track.next_segment;
    enqueue(index);
  }
  windows.channels = log_.schema.channels;
  windows.source = source_;
  return queue_.empty();
}

void Cutter::abandon() {
  queue_ = {};
  for (std::size_t index = 0; index < tracks_.size(); ++index) {
    tracks_[index].segments = {{tracks_[index].fed, {}, true}};
    tracks_[index].next_segment = 0;
    enqueue(index);
  }
}

void Cutter::feed(std::size_t index, const Segment& segment) {
  const Recording& recording = log_.recordings[index];
  Track& track = tracks_[index];
  const std::size_t row = track.fed;
  const double step = recording.has_times && row > 0
                          ? recording.marks[row].time - recording.marks[row - 1].time
                          : 0;
  if (track.windower && step > track.limit && track.limit > 0) {
    if (options_.window == 0)
      reject(
          "{}: a gap in time comes before this row; cut the recording with {}, or let its series "
          "go on across gaps with {}",
          recording.place(row), option_named("window"), option_named("max_gap", "1e99"));
    note(0, [&] {
      return compose(
          "{}: a gap in time comes before this row; no window crosses one, and {} sets how long "
          "one is",
          recording.place(row), option_named("max_gap"));
    });
    close(index);
  }
  if (step < 0)
    note(1, [&] {
      return compose("{}: the time goes back, so a new stretch of the recording begins",
                     recording.place(row));
    });
  if (!track.windower) open(index, segment);
  track.windower->add(
      std::span(recording.values).subspan(row * recording.channels, recording.channels));
  ++track.fed;
  if (options_.window > 0) drain(index);
}

void Cutter::open(std::size_t index, const Segment& segment) {
  const Recording& recording = log_.recordings[index];
  Track& track = tracks_[index];
  const Pace& pace = segment.pace;
  const bool has_changed =
      track.last_step > 0 && std::abs(pace.step / track.last_step - 1) > 0.2 && pace.step > 0;
  const std::string change = has_changed
                                 ? fmt::format("the time step changes from {:.4g} s to {:.4g} s",
                                               track.last_step, pace.step)
                                 : "";
  if (has_changed && options_.window == 0)
    reject("{}: {}; cut the recording with {}, or take its rows as they are with {}",
           recording.place(track.fed), change, option_named("window"),
           option_named("time_column", "none"));
  track.ratio = 1;
  try {
    if (pace.step > 0 && wanted_step_ > 0 &&
        std::abs(pace.step / wanted_step_ - 1) > 5 * pace.error &&
        (options_.to_predict || options_.time_step > 0 ||
         segment.end - track.fed >= options_.window))
      track.ratio = series::rows_per_step(pace.step, wanted_step_);
  } catch (const InputError& error) {
    reject("{}: {}{}{}{}", recording.place(track.fed), change, has_changed ? " here; " : "",
           error.diagnostic(),
           recording.time_unit > 0
               ? Diagnostic()
               : compose("; if the times are not seconds, use {}", option_named("time_unit")));
  }
  const bool has_unit = options_.to_predict ? !remembered(options_, "time_unit").empty() ||
                                                  remembered(options_, "time_column").empty()
                                            : log_.recordings[0].time_unit > 0;
  if (track.ratio != 1 && options_.time_step == 0 && has_unit != (recording.time_unit > 0))
    reject(
        "{}: the time step is {:.6g} and that of the {} is {:.6g}, but only one has a known unit; "
        "state the other's with {}, or use {}",
        recording.place(track.fed), pace.step, options_.to_predict ? "model" : "others",
        wanted_step_, option_named("time_unit"), option_named("time_column", "none"));
  if (has_changed)
    note(2, [&] {
      return compose("{}: {}; no window crosses that", recording.place(track.fed), change);
    });
  if (track.ratio != 1 && !options_.to_predict && options_.time_step == 0)
    note(3, [&] {
      return compose(
          "{}: its time step of {:.4g} s is brought to the slowest recording's, {:.4g} s; {} sets "
          "another",
          recording.source, pace.step, wanted_step_, option_named("time_step"));
    });
  if (pace.step > 0) track.last_step = pace.step;
  if (pace.step > 0 && log_.schema.time_step == 0)
    log_.schema.time_step = wanted_step_ > 0 ? wanted_step_ : pace.step;
  track.limit = recording.has_times ? gap_limit(recording, pace.median, options_) : 0;
  track.stretch_start = track.dropped + track.fed;
  track.windower.emplace(recording.channels,
                         series::Windower::Shape{options_.window, options_.step}, track.ratio);
}

void Cutter::close(std::size_t index, double pace) {
  const Recording& recording = log_.recordings[index];
  Track& track = tracks_[index];
  const auto end_held = [&] {
    if (track.held_end) claims_->push_back(*std::exchange(track.held_end, {}));
  };
  if (!track.windower) return end_held();
  const std::size_t rows = track.dropped + track.fed - track.stretch_start;
  const std::size_t first = track.fed - std::min(rows, track.fed);
  const auto empty = track.windower->close();
  if (empty && rows >= options_.window && !is_stream_)
    reject("{}: every value of channel {} is missing from here on", recording.place(first),
           *empty + 1);
  drain(index);
  end_held();
  if (!track.has_windows && std::exchange(unseen_rows_, unseen_rows_ + rows) == 0)
    first_unseen_ = recording.place(first);
  if (claims_ != nullptr)
    claims_->push_back({track.has_windows ? Claim::Kind::end : Claim::Kind::unseen, index,
                        moment(index, track.fed - 1), moment(index, first)});
  const auto& marks = recording.marks;
  if (claims_ != nullptr && track.has_windows && track.fed < marks.size() && pace < 600 &&
      std::abs(marks[track.fed].time + 3600 - marks[track.fed - 1].time - pace) < pace) {
    track.held_end = std::move(claims_->back());
    claims_->pop_back();
    ++track.hours_repeated;
  }
  track.points += std::llround(static_cast<double>(rows) / track.ratio);
  track.windower.reset();
  track.has_windows = false;
}

void Cutter::drain(std::size_t index) {
  const Recording& recording = log_.recordings[index];
  Track& track = tracks_[index];
  Dataset& data = *windows_;
  const std::size_t origin = track.stretch_start - track.dropped;
  while (const std::size_t length = track.windower->ready()) {
    room_.extend(data.values, length * recording.channels,
                 log_.bytes + track.windower->bytes() + 200 * data.size());
    const series::Windower::Window window = *track.windower->next(data.values);
    track.has_windows = true;
    if (has_labels_) {
      const std::string_view label =
          label_of(recording, origin + window.first, origin + window.end);
      unlabelled_ += label.empty() ? 1 : 0;
      if (label.empty() || std::ranges::count(options_.ignore_labels, label) > 0) {
        data.values.resize(data.values.size() - length * recording.channels);
        continue;
      }
      data.labels.emplace_back(label);
    }
    any_windows_ = true;
    data.lengths.push_back(length);
    data.starts.push_back(track.points +
                          std::llround(static_cast<double>(window.first) / track.ratio));
    // Whole stretches after a restart are recordings of their own.
    data.recordings.push_back(options_.window == 0 && track.points > 0
                                  ? fmt::format("{}+{}", recording.name, track.points)
                                  : recording.name);
    if (recording.source == source_ && !recording.marks.empty())
      data.lines.push_back(recording.marks[origin + window.first].line);
    if (options_.keeps_times && claims_ == nullptr)
      data.times.emplace_back(moment(index, origin + window.first).text,
                              moment(index, origin + window.end - 1).text);
    if (recording.group) data.groups.push_back(*recording.group);
    if (claims_ != nullptr)
      claims_->push_back({Claim::Kind::window, index,
                          track.held_end
                              ? std::exchange(track.held_end, {})->before
                              : moment(index, origin + std::max<std::size_t>(window.claim, 1) - 1),
                          moment(index, origin + window.claim)});
  }
}

/// That of most rows, or of the middle one in a tie. Empty if most have none.
std::string_view Cutter::label_of(const Recording& recording, std::size_t first,
                                  std::size_t end) const {
  if (!recording.label.empty() || recording.marks.empty()) return recording.label;
  std::map<std::string_view, std::size_t> counts;
  const auto text = [&](std::size_t row) {
    return recording.marks[row].label != nullptr ? std::string_view(*recording.marks[row].label)
                                                 : "";
  };
  counts[text((first + end) / 2)] = 1;
  for (std::size_t start = first, i = first + 1; i <= end; ++i) {
    if (i == end || recording.marks[i].label != recording.marks[start].label)
      counts[text(i - 1)] += 2 * (i - std::exchange(start, i));
  }
  if (options_.window > 0)
    return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
        ->first;
  counts.erase("");
  if (counts.empty()) reject("{}: the recording has no label", recording.place(first));
  for (const auto& [label, count] : counts) {
    if (same_label(label, counts.begin()->first)) continue;
    reject(
        "{}: the recording has several labels, such as {} and {}; cut it with {}, or tell "
        "recordings apart with {}",
        recording.place(first), excerpt(counts.begin()->first), excerpt(label),
        option_named("window"), option_named("id_column"));
  }
  return counts.begin()->first;
}

Moment Cutter::moment(std::size_t index, std::size_t row) const {
  const Recording& recording = log_.recordings[index];
  if (!recording.marks.empty())
    return {recording.time_texts.empty() ? std::to_string(recording.marks[row].row)
                                         : to_utf8(recording.time_texts[row]),
            recording.marks[row].row,
            recording.marks[row].time + 3600 * tracks_[index].hours_repeated};
  row += tracks_[index].dropped;
  const double time = static_cast<double>(row) * recording.fixed_step;
  return {recording.fixed_step > 0 ? fmt::format("{:.6f}", time) : std::to_string(row), row, time};
}

void Cutter::note(int kind, const std::function<Diagnostic()>& message) {
  if (noted_.insert(kind).second) notes_.push_back(message());
}

void Cutter::report(bool is_at_end) {
  if (is_at_end && !any_windows_) {
    const auto resampled =
        std::ranges::find_if(tracks_, [](const Track& track) { return track.ratio != 1; });
    reject("{}: no recording has {} rows{} without a gap{}; use a shorter {}, or a longer {}",
           source_, options_.window, has_labels_ ? " with labels" : "",
           resampled == tracks_.end()
               ? Diagnostic()
               : compose(" once its time step of {:.4g} s is brought to {:.4g} s (see {})",
                         resampled->last_step, wanted_step_, option_named("time_unit")),
           option_named("window"), option_named("max_gap"));
  }
  if (is_at_end && unseen_rows_ > 0)
    note(4, [&] {
      return compose(
          "{}: here and elsewhere, {} rows are in no window, as their stretch is too short or has "
          "an empty channel",
          first_unseen_, unseen_rows_);
    });
  if (is_at_end && unlabelled_ > 0)
    note(5, [&] {
      return compose("{}: {} windows are mostly without a label, and are left out", source_,
                     unlabelled_);
    });
  for (Diagnostic& message : any_windows_ ? std::exchange(notes_, {}) : decltype(notes_)())
    warn({.on_warning = options_.on_warning}, Warning::Kind::data, std::move(message));
}

}  // namespace shapejit::read
