#include "datasets/sorted_steps.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "datasets/read_options.hpp"
#include "datasets/room.hpp"
#include "datasets/row.hpp"

namespace shapejit::datasets {

SortedSteps::SortedSteps(StepSource& steps, const ReadOptions& options) : StepSource(steps) {
  std::map<std::pair<std::string, std::string>, std::uint32_t> recordings;
  std::map<std::string, std::uint32_t, std::less<>> labels;
  auto label = labels.end();
  bool has_times = false;
  Room room(options);
  for (Step step; steps.next(step);) {
    Entry entry{rows_.empty() ? 0 : rows_.back().recording, 0, step.time, rows_.size(), step.line};
    if (rows_.empty() || step.id != recordings_[entry.recording].first ||
        step.group != recordings_[entry.recording].second) {
      const auto [found, is_new] = recordings.try_emplace(
          {std::string(step.id), std::string(step.group)}, recordings.size());
      if (is_new) recordings_.push_back(found->first);
      entry.recording = found->second;
    }
    if (label == labels.end() || label->first != step.label) label = labels.find(step.label);
    if (label == labels.end()) {
      label = labels.emplace(step.label, labels.size()).first;
      try {
        labels_.push_back(is_label(step.label) ? checked_label(step.label) : "");
      } catch (const InputError& error) {
        reject("{}:{}: {}", source, step.line, error.diagnostic());
      }
    }
    entry.label = label->second;
    try {
      room.extend(values_, channels, 2 * (rows_.size() * (sizeof(Entry) + 8) + time_texts_.size()),
                  steps.fraction_read());
    } catch (const InputError& error) {
      reject("{}:{}: {}", source, step.line, error.diagnostic());
    }
    if (rows_.size() == rows_.capacity())
      rows_.reserve(std::min(values_.capacity() / channels, 8 * rows_.size() + 1));
    rows_.push_back(entry);
    values_.insert(values_.end(), step.values.begin(), step.values.end());
    has_times = !step.time_text.empty();
    // Only events quote the times.
    if (options.to_predict) time_ends_.push_back(time_texts_.append(step.time_text).size());
  }
  if (rows_.empty()) reject("{}: the file has no rows with numbers", source);
  const auto key = [](const Entry& row) { return std::pair(row.recording, row.time); };
  const bool was_sorted = std::ranges::is_sorted(rows_, {}, key);
  if (!was_sorted) std::ranges::stable_sort(rows_, {}, key);
  if (has_times) measure_steps(was_sorted, options);
}

void SortedSteps::measure_steps(bool was_sorted, const ReadOptions& options) {
  std::vector<double> steps;
  std::vector<std::size_t> repeats;
  std::size_t apart = 0;
  for (std::size_t i = 1; i < size(); ++i) {
    if (rows_[i].recording != rows_[i - 1].recording) continue;
    const double step = rows_[i].time - rows_[i - 1].time;
    step > 0 ? steps.push_back(step) : repeats.push_back(i);
    if (step == 0 && rows_[i].place > rows_[i - 1].place + recordings_.size() + 1) ++apart;
  }
  // Sorting would weave such recordings into each other.
  if (!was_sorted && 5 * apart > size()) {
    reject(
        "{}:{}: the times start again, as if there were several recordings; name the column that "
        "tells them apart with {}, or use {}",
        source, (*this)[repeats[0]].line, option_named("id_column"),
        option_named("time_column", "none"));
  }
  if (!repeats.empty()) {
    warn(options,
         compose("{}:{}: the time is repeated; all {} such rows are kept, in the file's order",
                 source, (*this)[repeats[0]].line, repeats.size()));
  }
  if (steps.empty()) return;
  const auto median = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, median);
  median_step_ = *median;
}

double SortedSteps::time_step(std::size_t first, std::size_t end, double near) const {
  std::vector<double> steps;
  for (std::size_t i = first + 1; i < end && median_step_ > 0; ++i)
    steps.push_back(rows_[i].time - rows_[i - 1].time);
  return time_step_of(std::move(steps), near);
}

double time_step_of(std::vector<double> steps, double near) {
  const auto repeats = std::erase(steps, 0);
  if (steps.empty()) return 0;
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle);
  const double median = *middle;
  auto count = static_cast<double>(repeats);
  double sum = 0;
  double spread = 0;
  for (const double step : steps) {
    spread += std::min(std::abs(step - median), median);
    if (step > 1.75 * median) continue;
    sum += step;
    ++count;
  }
  const double mean = sum / count;
  const double error = spread / median / std::pow(static_cast<double>(steps.size()), 1.5);
  if (near > 0 && std::abs(mean / near - 1) <= 5 * error) return near;
  return parse_finite(fmt::format("{:.6g}", mean)).value_or(0);
}

Step SortedSteps::operator[](std::size_t index) const {
  const auto& [recording, label, time, place, line] = rows_[index];
  return {recordings_[recording].first,
          recordings_[recording].second,
          labels_[label],
          time_texts_.empty()
              ? std::string_view()
              : std::string_view(time_texts_)
                    .substr(time_ends_[place], time_ends_[place + 1] - time_ends_[place]),
          time,
          std::span(values_).subspan(place * channels, channels),
          line};
}

std::size_t SortedSteps::end_of_recording(std::size_t index) const {
  return std::ranges::upper_bound(rows_, rows_[index].recording, {}, &Entry::recording) -
         rows_.begin();
}

bool SortedSteps::next(Step& step) {
  if (next_ == size()) return false;
  step = (*this)[next_++];
  return true;
}

}  // namespace shapejit::datasets
