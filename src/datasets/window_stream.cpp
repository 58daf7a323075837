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
  if (error_) std::rethrow_exception(error_);
  Dataset windows{.channels = steps_->channels, .source = steps_->source};
  claims.clear();
  Deadline deadline;
  for (Step step;
       !is_over_ && claims.size() < most && (claims.empty() || steps_->arrives_by(deadline));) {
    const bool had_none = claims.empty();
    try {
      is_over_ = !steps_->next(step);
      if (!is_over_) add(step, windows, claims);
    } catch (const InputError&) {
      error_ = std::current_exception();
      is_over_ = true;
    }
    if (had_none && !claims.empty())
      deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  }
  for (std::size_t i = 0; is_over_ && i < tracks_.size(); ++i) close(i, windows, claims);
  if (error_ && claims.empty()) std::rethrow_exception(error_);
  if (is_over_ && !any_windows_)
    reject("{}: no recording has the {} rows of a window without a gap", steps_->source,
           options_.window);
  windows.schema = std::make_shared<Schema>(
      Schema{steps_->channels, steps_->channel_names, {}, time_step_, 0, 0, steps_->reading});
  return windows;
}

void WindowStream::add(const Step& step, Dataset& windows, std::vector<Claim>& claims) {
  auto found = by_id_.find(step.id);
  if (found == by_id_.end()) {
    found = by_id_.emplace(step.id, tracks_.size()).first;
    tracks_.push_back({to_utf8(step.id)});
  }
  Track& track = tracks_[found->second];
  if (options_.missing == ReadOptions::Missing::error &&
      std::ranges::any_of(step.values, [](double x) { return std::isnan(x); }))
    reject("{}:{}: a value is missing; {} fills such gaps", steps_->source, step.line,
           option_named("missing", "interpolate"));
  if (!track.moments.empty() && !step.time_text.empty() &&
      is_gap(step.time - track.moments.back().time, step.line))
    close(found->second, windows, claims);
  track.moments.push_back({std::string(step.time_text), rows_++, step.time, step.line});
  if (track.windower) {
    track.windower->add(step.values);
  } else {
    track.early.insert(track.early.end(), step.values.begin(), step.values.end());
    if (track.moments.size() < options_.window) return;
    begin(track);
  }
  cut(found->second, windows, claims);
}

void WindowStream::begin(Track& track) {
  const std::vector<double> early = std::exchange(track.early, {});
  std::vector<double> steps;
  for (std::size_t i = 1; i < track.moments.size(); ++i)
    steps.push_back(track.moments[i].time - track.moments[i - 1].time);
  const double wanted = options_.to_predict->schema.time_step;
  const double own = time_step_of(std::move(steps), wanted);
  if (own > 0) time_step_ = wanted > 0 ? wanted : own;
  try {
    track.windower.emplace(steps_->channels,
                           series::Windower::Shape{options_.window, options_.step},
                           series::rows_per_step(own, wanted));
  } catch (const InputError& error) {
    reject("{}:{}: {}", steps_->source, track.moments[0].line, error.diagnostic());
  }
  for (std::size_t i = 0; i < early.size(); i += steps_->channels)
    track.windower->add(std::span(early).subspan(i, steps_->channels));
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

void WindowStream::cut(std::size_t recording, Dataset& windows, std::vector<Claim>& claims) {
  Track& track = tracks_[recording];
  const auto moment = [&](std::size_t row) { return track.moments[row - track.dropped]; };
  while (const auto window = track.windower->next(windows.values)) {
    windows.lengths.push_back(window->length);
    windows.lines.push_back(moment(window->end - 1).line);
    claims.push_back({recording, false, moment(std::max<std::size_t>(window->claim, 1) - 1),
                      moment(window->claim)});
    track.has_windows = any_windows_ = true;
  }
  for (; track.dropped + 1 < track.windower->first_needed(); ++track.dropped)
    track.moments.pop_front();
}

void WindowStream::close(std::size_t recording, Dataset& windows, std::vector<Claim>& claims) {
  Track& track = tracks_[recording];
  if (track.windower && track.windower->close()) {
    warn_once(warned_[3], track.moments.back().line,
              compose("a channel has no value up to here, and those rows are left out"));
  }
  if (track.windower) cut(recording, windows, claims);
  if (track.has_windows) claims.push_back({recording, true, track.moments.back()});
  track = {std::move(track.id)};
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
  // A bad row is reported when its turn comes.
  const auto next = [&](Step& step) {
    try {
      return ahead.next(step);
    } catch (const InputError&) {
      return false;
    }
  };
  for (Step step; next(step);) {
    auto found = latest.find(step.id);
    if (found == latest.end()) found = latest.emplace(step.id, step.time).first;
    if (step.time < std::exchange(found->second, step.time))
      return std::make_unique<SortedSteps>(*table, options);
  }
  return table;
}

}  // namespace shapejit::datasets
