#include "datasets/window_stream.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "datasets/read_options.hpp"
#include "datasets/row.hpp"

namespace shapejit::datasets {

WindowStream::WindowStream(std::unique_ptr<StepSource> steps, ReadOptions options)
    : steps_(std::move(steps)), options_(std::move(options)) {
  if (options_.step == 0) options_.step = options_.window;
}

Dataset WindowStream::read(std::size_t most, std::vector<Claim>& claims) {
  Dataset windows{.channels = steps_->channels, .source = steps_->source};
  claims.clear();
  Deadline deadline;
  for (Step step;
       !is_over_ && claims.size() < most && (claims.empty() || steps_->arrives_by(deadline));) {
    const bool had_none = claims.empty();
    is_over_ = !steps_->next(step);
    if (!is_over_) add(step, windows, claims);
    if (had_none && !claims.empty())
      deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  }
  if (is_over_ && !any_windows_)
    reject("{}: no recording has the {} rows of a window without a gap", steps_->source,
           options_.window);
  for (std::size_t i = 0; is_over_ && i < tracks_.size(); ++i) close(i, claims);
  return windows;
}

void WindowStream::add(const Step& step, Dataset& windows, std::vector<Claim>& claims) {
  auto found = by_id_.find(step.id);
  if (found == by_id_.end()) {
    found = by_id_.emplace(step.id, tracks_.size()).first;
    tracks_.push_back({to_utf8(step.id)});
  }
  Track& track = tracks_[found->second];
  const std::size_t ring = options_.window + 1;
  if (track.rows > 0 && !step.time_text.empty() &&
      is_gap(step.time - track.moments[(track.rows - 1) % ring].time, step.line))
    close(found->second, claims);
  const std::size_t slot = track.rows++ % ring;
  if (slot == track.moments.size()) {
    track.moments.emplace_back();
    track.values.resize(track.moments.size() * step.values.size());
  }
  Moment& moment = track.moments[slot];
  moment.text = step.time_text;
  moment.row = rows_++;
  moment.time = step.time;
  std::ranges::copy(step.values, &track.values[slot * step.values.size()]);
  if (options_.missing == ReadOptions::Missing::error &&
      std::ranges::any_of(step.values, [](double x) { return std::isnan(x); }))
    reject("{}:{}: a value is missing; {} fills such gaps", steps_->source, step.line,
           option_named("missing", "interpolate"));
  if (track.rows >= options_.window && (track.rows - options_.window) % options_.step == 0)
    cut(found->second, step.line, windows, claims);
}

bool WindowStream::is_gap(double step, std::size_t line) {
  if (step == 0) warn_once(warned_[0], line, compose("the time is repeated; such rows are kept"));
  if (step < 0)
    warn_once(
        warned_[1], line,
        compose("the time goes back, and a pipe cannot be sorted; no window crosses such a place"));
  if (step <= 0) return step < 0;
  if (first_steps_.size() < 1001)
    first_steps_.insert(std::ranges::upper_bound(first_steps_, step), step);
  if (step <= gap_limit(options_, first_steps_[(first_steps_.size() - 1) / 2])) return false;
  warn_once(
      warned_[2], line,
      compose(
          "a gap in time comes before this row; no window crosses one, and {} sets how long it is",
          option_named("max_gap")));
  return true;
}

void WindowStream::cut(std::size_t recording, std::size_t line, Dataset& windows,
                       std::vector<Claim>& claims) {
  Track& track = tracks_[recording];
  const std::size_t length = options_.window;
  const std::size_t first = track.rows - length;
  const std::size_t before = windows.values.size();
  for (std::size_t c = 0; c < windows.channels; ++c) {
    for (std::size_t t = first; t < track.rows; ++t)
      windows.values.push_back(track.values[t % (length + 1) * windows.channels + c]);
    const auto channel = std::span(windows.values).last(length);
    if (std::ranges::all_of(channel, [](double x) { return std::isnan(x); })) {
      warn_once(
          warned_[3], line,
          compose(
              "a channel has no value in the window that ends here; such windows are left out"));
      windows.values.resize(before);
      return;
    }
    interpolate_gaps(channel);
  }
  windows.lengths.push_back(length);
  windows.lines.push_back(line);
  const std::size_t claimed =
      first + (track.has_windows ? (length - std::min(options_.step, length)) / 2 : 0);
  claims.push_back({recording, false,
                    track.moments[(std::max<std::size_t>(claimed, 1) - 1) % (length + 1)],
                    track.moments[claimed % (length + 1)]});
  track.has_windows = any_windows_ = true;
}

void WindowStream::close(std::size_t recording, std::vector<Claim>& claims) {
  Track& track = tracks_[recording];
  if (track.has_windows)
    claims.push_back({recording, true, track.moments[(track.rows - 1) % (options_.window + 1)]});
  track.rows = 0;
  track.has_windows = false;
}

void WindowStream::warn_once(bool& warned, std::size_t line, const Diagnostic& message) const {
  if (!std::exchange(warned, true))
    warn(options_, compose("{}:{}: {}", steps_->source, line, message));
}

std::unique_ptr<StepSource> open_steps(const std::filesystem::path& path,
                                       std::unique_ptr<LineReader> lines,
                                       const ReadOptions& options) {
  const bool can_reread = path != "-" && lines->file().fraction_read();
  auto table = std::make_unique<LongTable>(std::move(lines), options);
  if (!can_reread || !table->reading.contains("time_column")) return table;
  LongTable ahead(std::make_unique<LineReader>(path, options), options);
  std::map<std::string, double, std::less<>> latest;
  for (Step step; ahead.next(step);) {
    auto found = latest.find(step.id);
    if (found == latest.end()) found = latest.emplace(step.id, step.time).first;
    if (step.time < std::exchange(found->second, step.time))
      return std::make_unique<SortedSteps>(*table, options);
  }
  return table;
}

}  // namespace shapejit::datasets
