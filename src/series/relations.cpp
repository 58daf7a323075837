#include "series/relations.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <utility>

namespace shapejit::series {
namespace {

/// A trial fit then has nearly all of the data, and the stretches are still long.
constexpr std::size_t stretch_count = 10;

/// Unset if most series would be scored without their class.
std::optional<HoldOuts> hold_out(const Relations& relations, const std::vector<Rows>& units) {
  const auto& classes = relations.classes;
  const Rows sizes = class_sizes(classes);
  HoldOuts result;
  for (const Rows& unit : units) {
    HoldOut set{relations.with_overlapping(unit)};
    std::map<std::uint32_t, std::size_t> taken;
    for (const std::size_t i : set.rows) ++taken[classes[i]];
    const auto lost = std::ranges::stable_partition(
        std::span(set.rows).first(unit.size()),
        [&](std::size_t i) { return 10 * taken[classes[i]] <= 9 * sizes[classes[i]]; });
    result.unscored.insert(result.unscored.end(), lost.begin(), lost.end());
    if (2 * result.unscored.size() > classes.size()) return std::nullopt;
    set.scored = unit.size() - lost.size();
    if (set.scored > 0 && set.rows.size() > 1) result.sets.push_back(std::move(set));
  }
  return result;
}

}  // namespace

Rows Relations::with_overlapping(Rows series) const {
  Rows others;
  known.add_overlapping(series, others);
  found.add_overlapping(series, others);
  if (others.empty()) return series;
  std::ranges::sort(others);
  others.erase(std::ranges::unique(others).begin(), others.end());
  Rows own = series;
  std::ranges::sort(own);
  std::ranges::set_difference(others, own, std::back_inserter(series));
  return series;
}

void Relations::drop_pervasive_twins(const std::vector<Rows>& parts) {
  if (found.empty() || (groups.empty() && known.empty())) return;
  const auto series_left = [&] {
    std::size_t sum = 0;
    for (const Rows& part : parts)
      sum += part.size() * (classes.size() - with_overlapping(part).size());
    return sum;
  };
  const std::size_t left_by_twins = series_left();
  Places twins = std::exchange(found, {});
  if (3 * left_by_twins >= 2 * series_left()) found = std::move(twins);
}

Relations::Split Relations::split(double most_of_recording, double most_of_found) const {
  const Places& places = known.empty() ? found : known;
  const double most = known.empty() ? most_of_found : most_of_recording;
  const Rows sizes = class_sizes(classes);
  Split result;
  for (std::size_t i = 0; places.empty() && i < classes.size(); ++i) result.whole.push_back({i});
  for (Rows& track : places.tracks()) {
    if (places[track[0]].start != places[track.back()].start &&
        greatest_class_share(track, classes, sizes) > most) {
      result.to_cut.insert(result.to_cut.end(), track.begin(), track.end());
    } else {
      result.whole.push_back(std::move(track));
    }
  }
  return result;
}

HoldOutPlan plan_hold_outs(Relations relations) {
  const auto count = static_cast<double>(relations.classes.size());
  const double distinct =
      std::min(relations.known.distinct_share(), relations.found.distinct_share());
  const auto with_shares = [&](HoldOuts hold_outs, std::size_t whole, std::size_t cut) {
    hold_outs.distinct_share = distinct;
    hold_outs.independent_share = std::min(
        distinct, (static_cast<double>(whole) + distinct * static_cast<double>(cut)) / count);
    return hold_outs;
  };

  std::vector<Rows> groups(relations.groups.empty() ? 0 : std::ranges::max(relations.groups) + 1);
  for (std::size_t i = 0; i < relations.groups.size(); ++i)
    groups[relations.groups[i]].push_back(i);
  const bool has_groups = groups.size() > 1 && groups.size() < relations.classes.size();
  if (has_groups) relations.drop_pervasive_twins(groups);
  if (auto by_groups = has_groups ? hold_out(relations, groups) : std::nullopt)
    return {with_shares(std::move(*by_groups), groups.size(), 0)};

  // A recording is a fact, and is held out whole while a third of each class stays. A track may be
  // any piece of one.
  auto [units, to_cut] = relations.split(2.0 / 3, 0.2);
  const std::size_t whole = units.size();
  std::ranges::move(cut_stretches(to_cut, relations.classes, stretch_count),
                    std::back_inserter(units));
  if (!relations.known.empty()) relations.drop_pervasive_twins(units);
  // Where a state lasts little longer than a window, slight overlaps must be allowed.
  for (int halvings = 0; halvings < 5; ++halvings) {
    if (auto by_tracks = hold_out(relations, units))
      return {with_shares(std::move(*by_tracks), whole, to_cut.size()), has_groups};
    relations.known = relations.known.halved();
    relations.found = relations.found.halved();
  }
  return {with_shares({}, 0, relations.classes.size()), has_groups};
}

}  // namespace shapejit::series
