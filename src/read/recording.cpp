#include "read/recording.hpp"

#include <cmath>
#include <numeric>

#include "read/encoding.hpp"

namespace shapejit::read {
namespace {

using Marks = std::span<const Mark>;
using Order = std::vector<std::size_t>;

/// Of the steps forward, with the rows in this order.
template <class Time>
double median_step(std::size_t count, const Time& time) {
  std::vector<double> steps;
  steps.reserve(count);
  for (std::size_t i = 1; i < count; ++i) {
    if (time(i) > time(i - 1)) steps.push_back(time(i) - time(i - 1));
  }
  if (steps.empty()) return 0;
  const auto middle = steps.begin() + (std::ssize(steps) - 1) / 2;
  std::ranges::nth_element(steps, middle);
  return *middle;
}

/// Whether sorting would weave runs of rows into each other, which then lie closer than in any run.
/// Rows that are only out of place fill the holes that they have left.
bool would_weave(Marks marks, const Order& sorted, std::size_t descents) {
  const double own = median_step(marks.size(), [&](std::size_t i) { return marks[i].time; });
  const double even =
      median_step(marks.size(), [&](std::size_t i) { return marks[sorted[i]].time; });
  const bool is_shuffled = 5 * descents > marks.size();
  Order runs(marks.size());
  for (std::size_t i = 1; i < marks.size(); ++i)
    runs[i] = runs[i - 1] + (marks[i].time < marks[i - 1].time ? 1 : 0);
  std::size_t crowded = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const double step = marks[sorted[i]].time - marks[sorted[i - 1]].time;
    if (runs[sorted[i]] == runs[sorted[i - 1]]) continue;
    if (step == 0 || (!is_shuffled && step <= 0.55 * own && std::abs(step - even) > 0.1 * even))
      ++crowded;
    // Runs that a gap would part have nothing to gain from being swapped.
    if (!is_shuffled && step > 5 * own && runs[sorted[i]] < runs[sorted[i - 1]]) return true;
  }
  return is_shuffled ? 5 * crowded > marks.size() : crowded > 2 * descents;
}

/// One sensor's rows, read at the times of another's.
class Sampler {
 public:
  Sampler(const Recording& part, const Recording& base, const ReadOptions& options) : part_(part) {
    is_aligned_ = part.size() == base.size() && part.fixed_step == base.fixed_step &&
                  part.has_times == base.has_times &&
                  (!part.has_times ||
                   std::ranges::equal(part.marks, base.marks, {}, &Mark::time, &Mark::time));
    if (is_aligned_) return;
    if (!part.has_times || !base.has_times ||
        !std::ranges::is_sorted(part.marks, {}, &Mark::time) ||
        !std::ranges::is_sorted(base.marks, {}, &Mark::time))
      reject(
          "{}: the rows of {} and of {} cannot be joined, as they have no times, or times that "
          "start again",
          part.source, excerpt(part.tag), excerpt(base.tag));
    median_ = Pace::of(part.marks).median;
    limit_ = gap_limit(part, median_, options);
  }

  /// False where the sensor has not started, has stopped or has a gap. Times must not go back.
  bool move_to(std::size_t row, double time) {
    if (is_aligned_) row_ = row;
    if (is_aligned_) return true;
    while (row_ + 1 < part_.size() && part_.marks[row_ + 1].time <= time) ++row_;
    const double since = time - part_.marks[row_].time;
    const double step = row_ + 1 < part_.size() && since > 0
                            ? part_.marks[row_ + 1].time - part_.marks[row_].time
                            : INFINITY;
    share_ = step <= limit_ ? since / step : step - since <= median_ ? 1 : 0;
    return share_ > 0 || std::abs(since) <= median_ * (1 + 1e-6);
  }

  double value(std::size_t channel) const {
    const double* const at = &part_.values[row_ * part_.channels + channel];
    return share_ == 0 ? *at : std::lerp(*at, at[part_.channels], share_);
  }

 private:
  const Recording& part_;
  bool is_aligned_;
  double median_ = 0;
  double limit_ = 0;
  std::size_t row_ = 0;
  double share_ = 0;
};

/// `channels` has a part and its channel for each of the result's. The times are the fastest
/// part's.
Recording joined(std::span<Recording* const> parts,
                 std::span<const std::pair<std::size_t, std::size_t>> channels,
                 const ReadOptions& options) {
  for (Recording* part : parts) part->put_in_order(0);
  const Recording& base = **std::ranges::max_element(parts, {}, &Recording::size);
  const Recording& rarest = **std::ranges::min_element(parts, {}, &Recording::size);
  std::vector<Sampler> samplers;
  for (const Recording* part : parts) samplers.emplace_back(*part, base, options);
  Recording all = base;
  all.channels = channels.size();
  all.values.clear();
  all.marks.clear();
  all.time_texts.clear();
  Room(options).require(3 * sizeof(double) * base.size() * channels.size());
  for (std::size_t row = 0; row < base.size(); ++row) {
    if (!std::ranges::all_of(samplers, [&](Sampler& sampler) {
          return sampler.move_to(row, base.has_times ? base.marks[row].time : 0);
        }))
      continue;
    for (const auto& [part, channel] : channels)
      all.values.push_back(samplers[part].value(channel));
    if (!base.marks.empty()) all.marks.push_back(base.marks[row]);
    if (!base.time_texts.empty()) all.time_texts.push_back(base.time_texts[row]);
  }
  if (2 * all.size() < base.size())
    reject(
        "{}: only {} of the {} rows of {} have a time at which all sensors have values, and {} has "
        "{}; "
        "{} lets longer pauses be bridged, and {} chooses among the channels",
        base.source, all.size(), base.size(), excerpt(base.tag), excerpt(rarest.tag), rarest.size(),
        option_named("max_gap"),
        option_named(options.channel_column.empty() ? "channel_pattern" : "value_columns"));
  return all;
}

}  // namespace

std::string Recording::place(std::size_t row) const {
  return row < marks.size() ? fmt::format("{}:{}", source, marks[row].line) : source;
}

bool Recording::is_mixed() const {
  std::size_t descents = 0;
  for (std::size_t i = 16; i < marks.size(); ++i)
    descents += marks[i].time < marks[i - 16].time ? 1 : 0;
  return 5 * descents > marks.size();
}

void Recording::reject_ids(Names names) const {
  if (std::ranges::is_sorted(marks, {}, &Mark::time) || !tag.empty()) return;
  for (std::size_t c = 0; c < names.size(); ++c) {
    std::array<bool, 2> changes{};  // Where the time goes on, and where it goes back.
    for (std::size_t row = 1; row < size() && !changes[0]; ++row)
      changes[marks[row].time < marks[row - 1].time ? 1 : 0] |=
          values[row * channels + c] != values[(row - 1) * channels + c];
    if (!changes[0] && changes[1] && channels > 1)
      reject(
          "{}: the column {} changes only where the time starts again; use {} if it names "
          "recordings, {} if it names channels, or list the channels with {}",
          source, excerpt(names[c]), option_named("id_column", names[c]),
          option_named("channel_column", names[c]), option_named("value_columns"));
  }
}

void Recording::put_in_order(std::size_t first) {
  if (!has_times) return;
  const std::span own = std::span(marks).subspan(first);
  if (std::ranges::is_sorted(own, {}, &Mark::time)) return;
  const auto count_steps = [&](const auto& compare) {
    return std::inner_product(
        own.begin() + 1, own.end(), own.begin(), std::size_t{0}, std::plus(),
        [&](const Mark& a, const Mark& b) { return compare(a.time, b.time) ? 1U : 0U; });
  };
  const auto arrange = [&](const Order& order) {
    const auto permute = [&](auto& items, std::size_t width) {
      const auto before = items;
      for (std::size_t i = 0; i < order.size() && !items.empty(); ++i)
        std::copy_n(&before[(first + order[i]) * width], width, &items[(first + i) * width]);
    };
    Order rows;
    for (const Mark& mark : own) rows.push_back(mark.row);
    permute(values, channels);
    permute(marks, 1);
    permute(time_texts, 1);
    for (std::size_t i = 0; i < own.size(); ++i) own[i].row = rows[i];
  };
  Order order(own.size());
  const bool is_newest_first = count_steps(std::less()) > 9 * count_steps(std::greater());
  std::iota(order.rbegin(), order.rend(), 0);
  if (is_newest_first) arrange(order);
  std::iota(order.begin(), order.end(), 0);
  const auto time = [&](std::size_t i) { return own[i].time; };
  Order sorted = order;
  std::ranges::stable_sort(sorted, {}, time);
  const std::size_t descents = count_steps(std::less());
  if (!would_weave(own, sorted, descents)) return arrange(sorted);
  if (5 * descents > own.size())
    reject(
        "{}: the times start again and again, as if there were several recordings; "
        "name the column that tells them apart with {}, or use {}",
        source, option_named("id_column"), option_named("time_column", "none"));
  // Each run is sorted by itself. A row that is merely late starts none.
  for (std::size_t start = 0, i = 1; i <= own.size(); ++i) {
    const bool starts_again =
        i == own.size() || (i >= 2 && time(i) < time(i - 1) && time(i) <= time(i - 2) &&
                            (i + 1 == own.size() || time(i + 1) <= time(i - 1)));
    if (starts_again)
      std::ranges::stable_sort(std::span(order).subspan(start, i - start), {}, time);
    if (starts_again) start = i;
  }
  arrange(order);
}

Pace Pace::of(Marks marks) {
  Pace pace{median_step(marks.size(), [&](std::size_t i) { return marks[i].time; })};
  // For the usual steps and for the long ones: their time, and their rows.
  std::array<double, 2> sums{};
  std::array<double, 2> rows{};
  double ticks = 0;
  double spread = 0;
  for (std::size_t i = 1, last = 0; i < marks.size(); ++i) {
    const double step = marks[i].time - marks[i - 1].time;
    if (step <= 0) continue;
    spread += std::min(std::abs(step / pace.median - 1), 1.0);
    // A coarse clock's first tick has only some of its rows.
    const bool is_partial =
        ticks++ == 0 && (i > 1 || (i + 1 < marks.size() && marks[2].time == marks[1].time));
    const auto count = static_cast<double>(i - std::exchange(last, i));
    if (is_partial || step > 5 * pace.median) continue;
    sums[step > 1.75 * pace.median ? 1 : 0] += step;
    rows[step > 1.75 * pace.median ? 1 : 0] += count;
  }
  if (rows[0] == 0 || spread > (ticks < 8 ? 0.01 : 0.4) * ticks) return pace;
  // A few long steps are rows that were lost, and many are rounding.
  pace.step = 9 * rows[1] < rows[0] ? sums[0] / rows[0] : (sums[0] + sums[1]) / (rows[0] + rows[1]);
  pace.error = spread / ticks / std::sqrt(ticks) + (rows[0] > 1.5 * ticks ? 0.5 / rows[0] : 0);
  return pace;
}

double gap_limit(const Recording& recording, double median, const ReadOptions& options) {
  if (options.max_gap_seconds > 0 && recording.time_unit == 0 && median > 1)
    reject("{}: nothing shows the unit of the times, which {} needs; state it with {}",
           recording.source, option_named("max_gap"), option_named("time_unit"));
  const double stated = options.max_gap * (recording.time_unit > 0 ? recording.time_unit : 1);
  // Steps are differences of rounded times.
  return (stated > 0                    ? stated
          : options.max_gap_seconds > 0 ? options.max_gap_seconds
                                        : 5 * median) *
         (1 + 1e-4);
}

void join_by_time(Log& log, const std::function<Names(std::size_t)>& names, TextRow wanted,
                  const ReadOptions& options) {
  struct Case {
    std::vector<Recording*> parts;
    std::map<std::string, std::pair<std::size_t, std::size_t>> channels;
  };
  std::vector<Case> cases;
  std::map<std::pair<std::string, std::optional<std::string>>, std::size_t> numbers;
  std::set<std::string> known(wanted.begin(), wanted.end());
  const bool wants_all = wanted.empty();
  for (std::size_t i = 0; i < log.recordings.size(); ++i) {
    Recording& part = log.recordings[i];
    const auto [found, is_new] = numbers.try_emplace({part.name, part.group}, cases.size());
    Case& own = is_new ? cases.emplace_back() : cases[found->second];
    for (std::size_t c = 0; c < part.channels; ++c) {
      const std::string name = part.channels == 1 ? part.tag
                                                  : part.tag + "." +
                                                        (are_distinct(names(i)) && !names(i).empty()
                                                             ? names(i)[c]
                                                             : std::to_string(c + 1));
      if (wants_all && known.insert(name).second) wanted.push_back(name);
      if (!known.contains(name)) continue;
      if (own.parts.empty() || own.parts.back() != &part) own.parts.push_back(&part);
      if (!own.channels.try_emplace(name, own.parts.size() - 1, c).second)
        reject("{}: the channel {} is there twice", part.source, excerpt(name));
    }
  }
  std::vector<Recording> recordings;
  for (const auto& [key, number] : numbers) {
    for (const std::string& name : wanted) {
      if (!cases[number].channels.contains(name))
        reject(
            "{}: the recording{} has no channel {}",
            cases[number].parts.empty() ? log.recordings[0].source : cases[number].parts[0]->source,
            key.first.empty() ? "" : " " + excerpt(key.first), excerpt(name));
    }
  }
  for (const Case& own : cases) {
    std::vector<std::pair<std::size_t, std::size_t>> channels;
    for (const std::string& name : wanted) channels.push_back(own.channels.at(name));
    recordings.push_back(joined(own.parts, channels, options));
    log.room->require(log.bytes += sizeof(double) * recordings.back().values.size());
  }
  log.recordings = std::move(recordings);
  log.schema.channels = wanted.size();
  log.schema.channel_names = std::move(wanted);
}

}  // namespace shapejit::read
