#include "series/places.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <utility>

namespace shapejit::series {

Places::Places(std::vector<Place> places) : places_(std::move(places)), order_(places_.size()) {
  std::iota(order_.begin(), order_.end(), 0U);
  std::ranges::stable_sort(order_, {}, [&](std::size_t i) { return places_[i]; });
  for (const Place& place : places_) longest_ = std::max(longest_, place.length);
  if (std::ranges::adjacent_find(order_, {}, [&](std::size_t i) { return places_[i].track; }) ==
      order_.end()) {
    places_ = {};
    order_ = {};
  }
}

Places Places::in_recordings(std::span<const std::string> recordings,
                             std::span<const std::string> groups,
                             std::span<const std::size_t> starts,
                             std::span<const std::size_t> lengths) {
  if (recordings.empty() && starts.empty()) return {};
  Rows tracks = numbers_for(recordings);
  tracks.resize(lengths.size());
  for (std::size_t i = 0; const std::size_t group : numbers_for(groups))
    tracks[i++] += group * tracks.size();
  std::vector<Place> places(lengths.size());
  for (std::size_t i = 0, next = 0; i < places.size(); next += lengths[i++])
    places[i] = {tracks[i], starts.empty() ? next : starts[i], lengths[i]};
  return Places(std::move(places));
}

std::vector<Rows> Places::tracks() const {
  std::vector<Rows> all;
  for (const std::size_t i : order_) {
    if (all.empty() || places_[all.back()[0]].track != places_[i].track) all.emplace_back();
    all.back().push_back(i);
  }
  return all;
}

double Places::distinct_share() const {
  double distinct = 0;
  for (std::size_t track = SIZE_MAX, covered = 0; const std::size_t i : order_) {
    const auto [own, start, length] = places_[i];
    const std::size_t first = std::exchange(track, own) == own ? std::max(start, covered) : start;
    covered = std::max(first, start + length);
    distinct += static_cast<double>(covered - first) /
                static_cast<double>(std::max<std::size_t>(length, 1));
  }
  return empty() ? 1 : std::max(distinct, 1.0) / static_cast<double>(places_.size());
}

void Places::add_overlapping(Rows series, Rows& result) const {
  if (empty()) return;
  const auto place_of = [&](std::size_t i) { return places_[i]; };
  std::ranges::sort(series, {}, place_of);
  for (auto next = series.begin(); next != series.end();) {
    // A stretch without gaps.
    const auto [track, start, length] = places_[*next++];
    std::size_t end = start + length;
    for (; next != series.end() && places_[*next].track == track && places_[*next].start <= end;
         ++next)
      end = std::max(end, places_[*next].start + places_[*next].length);
    const Place earliest{track, start - std::min(start, longest_), 0};
    for (auto at = std::ranges::lower_bound(order_, earliest, {}, place_of);
         at != order_.end() && places_[*at] < Place{track, end, 0}; ++at) {
      if (places_[*at].start + places_[*at].length > start) result.push_back(*at);
    }
  }
}

Places Places::halved() const {
  std::vector<Place> places = places_;
  for (Place& place : places) place.length = (place.length + 1) / 2;
  return Places(std::move(places));
}

Rows numbers_for(std::span<const std::string> texts) {
  std::map<std::string_view, std::size_t> numbers;
  for (const std::string& text : texts) numbers.try_emplace(text);
  for (std::size_t next = 0; auto& [text, number] : numbers) number = next++;
  Rows all(texts.size());
  std::ranges::transform(texts, all.begin(),
                         [&](const std::string& text) { return numbers[text]; });
  return all;
}

Rows class_sizes(std::span<const std::uint32_t> classes) {
  Rows sizes(classes.empty() ? 0 : std::ranges::max(classes) + 1);
  for (const std::uint32_t k : classes) ++sizes[k];
  return sizes;
}

double greatest_class_share(const Rows& series, std::span<const std::uint32_t> classes,
                            const Rows& sizes) {
  std::map<std::uint32_t, double> counts;
  double greatest = 0;
  for (const std::size_t i : series)
    greatest = std::max(greatest, ++counts[classes[i]] / static_cast<double>(sizes[classes[i]]));
  return greatest;
}

std::vector<Rows> cut_stretches(const Rows& series, std::span<const std::uint32_t> classes,
                                std::size_t count) {
  std::vector<Rows> stretches(count);
  for (std::size_t k = 0; k < count; ++k) {
    stretches[k].assign(series.data() + series.size() * k / count,
                        series.data() + series.size() * (k + 1) / count);
  }
  const Rows sizes = class_sizes(classes);
  const double most = std::min(0.7, 2 / static_cast<double>(count));
  if (std::ranges::all_of(stretches, [&](const Rows& own) {
        return greatest_class_share(own, classes, sizes) <= most;
      }))
    return stretches;

  stretches.assign(count, {});
  Rows totals(sizes.size());
  for (const std::size_t i : series) ++totals[classes[i]];
  Rows before(sizes.size());
  for (const std::size_t i : series)
    stretches[(2 * before[classes[i]]++ + 1) * count / (2 * totals[classes[i]])].push_back(i);
  return stretches;
}

}  // namespace shapejit::series
