#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "series/relations.hpp"
#include "series/tracks.hpp"
#include "series/twins.hpp"
#include "shapejit/evaluation.hpp"
#include "shapejit/labels.hpp"

namespace shapejit {
namespace {

using series::Rows;

series::Places twins_in(const Dataset& data, std::span<const std::uint32_t> classes) {
  if (data.values.empty()) return {};
  std::vector<SeriesView> views;
  views.reserve(data.lengths.size());
  for (const double* next = data.values.data(); const std::size_t length : data.lengths)
    views.emplace_back(std::exchange(next, next + data.channels * length), data.channels, length);
  const RunOptions alone{.threads = 1};
  const Stage stage(alone, "");
  return series::find_twins(stage, series::read_traces(series::write_traces(stage, views)),
                            classes);
}

/// A recording ties the groups that it has, unless it is the only one.
std::vector<Rows> groups_of(const Rows& numbers, const Rows& recordings) {
  const std::size_t count = numbers.size();
  series::Tracks tied(count);
  if (!recordings.empty() && std::ranges::max(recordings) > 0) {
    std::map<std::size_t, std::size_t> firsts;
    for (std::size_t i = 0; i < count; ++i)
      tied.join(firsts.try_emplace(recordings[i], numbers[i]).first->second, numbers[i]);
  }
  std::vector<Rows> groups(count);
  for (std::size_t i = 0; i < count; ++i) groups[tied.find(numbers[i]).first].push_back(i);
  std::erase(groups, Rows());
  return groups;
}

/// Shares out series that must stay together among the folds.
class Dealer {
 public:
  /// The folds may have some series to begin with.
  Dealer(std::vector<Rows> folds, std::span<const std::uint32_t> classes)
      : classes_(classes),
        sizes_(series::class_sizes(classes)),
        folds_(std::move(folds)),
        counts_(folds_.size(), Rows(sizes_.size())),
        totals_(folds_.size()) {
    for (std::size_t f = 0; f < folds_.size(); ++f) add(folds_[f], f, 1);
  }

  std::vector<Rows> deal(std::vector<Rows> units, std::uint64_t seed) && {
    Random(seed).sample_to_front(std::span(units), units.size());
    std::ranges::stable_sort(units, std::greater(), &Rows::size);
    Rows homes;
    for (const Rows& unit : units) add(unit, homes.emplace_back(emptiest_for(unit)), 1);
    // A class can still end up in one fold, through units that others of their classes placed.
    for (bool moved = true; std::exchange(moved, false);) {
      for (std::size_t u = 0; u < units.size(); ++u)
        moved = move_to_spread(units[u], homes[u]) || moved;
    }
    for (std::size_t u = 0; u < units.size(); ++u)
      folds_[homes[u]].insert(folds_[homes[u]].end(), units[u].begin(), units[u].end());
    return std::move(folds_);
  }

 private:
  void add(const Rows& unit, std::size_t fold, int times) {
    for (const std::size_t i : unit) counts_[fold][classes_[i]] += times;
    totals_[fold] += times * unit.size();
  }

  /// The fold that has the least of the unit's classes so far.
  std::size_t emptiest_for(const Rows& unit) const {
    std::vector<std::pair<double, std::size_t>> loads;
    for (std::size_t f = 0; f < folds_.size(); ++f) {
      double load = 0;
      for (const std::size_t i : unit) {
        const auto size = static_cast<double>(sizes_[classes_[i]]);
        load += static_cast<double>(counts_[f][classes_[i]]) / size / size;
      }
      loads.emplace_back(load, totals_[f]);
    }
    return std::ranges::min_element(loads) - loads.begin();
  }

  /// How many of the unit's classes the fold has all of.
  std::size_t confined(const Rows& unit, std::size_t fold) const {
    std::set<std::uint32_t> all;
    for (const std::size_t i : unit) {
      if (counts_[fold][classes_[i]] == sizes_[classes_[i]]) all.insert(classes_[i]);
    }
    return all.size();
  }

  bool move_to_spread(const Rows& unit, std::size_t& home) {
    const std::size_t before = confined(unit, home);
    for (std::size_t f = 0; before > 0 && totals_[home] > unit.size() && f < folds_.size(); ++f) {
      add(unit, home, -1);
      add(unit, f, 1);
      if (confined(unit, f) < before) {
        home = f;
        return true;
      }
      add(unit, f, -1);
      add(unit, home, 1);
    }
    return false;
  }

  std::span<const std::uint32_t> classes_;
  Rows sizes_;
  std::vector<Rows> folds_;
  std::vector<Rows> counts_;  ///< Of each class in each fold.
  Rows totals_;
};

Fold fold_for(Rows test, const series::Relations& relations) {
  std::ranges::sort(test);
  std::vector<bool> is_left_out(relations.classes.size());
  for (const std::size_t i : relations.with_overlapping(test)) is_left_out[i] = true;
  Fold fold{.test = std::move(test)};
  for (std::size_t i = 0; i < is_left_out.size(); ++i) {
    if (!is_left_out[i]) fold.train.push_back(i);
  }
  return fold;
}

}  // namespace

std::vector<Fold> make_folds(const Dataset& data, std::size_t count, std::uint64_t seed) {
  Labels labels =
      Labels::from_text(data.targets.empty() ? data.labels : std::vector<std::string>());
  labels.classes.resize(data.size());
  series::Relations relations{
      labels.classes, series::numbers_for(data.groups),
      series::Places::in_recordings(data.recordings, data.groups, data.starts, data.lengths),
      twins_in(data, labels.classes)};
  // A recording is cut only if a class would otherwise be all but missing from training.
  auto [units, to_cut] =
      data.groups.empty()
          ? relations.split(0.9, 0.5 / static_cast<double>(std::max<std::size_t>(count, 1)))
          : series::Relations::Split{
                groups_of(relations.groups, series::numbers_for(data.recordings))};
  if (const std::size_t most = units.size() + to_cut.size(); count < 2 || count > most) {
    const char* noun = !data.groups.empty()      ? "groups"
                       : most == data.size()     ? "series"
                       : relations.known.empty() ? "different series"
                                                 : "recordings";
    reject("{} must be from 2 to the number of {}, which is {}; not {}", option_named("cv"), noun,
           most, count);
  }
  const std::vector<Rows> tests =
      Dealer(series::cut_stretches(to_cut, labels.classes, count), labels.classes)
          .deal(std::move(units), seed);
  relations.drop_pervasive_twins(tests);

  std::vector<Fold> folds;
  for (const Rows& test : tests) {
    const Fold& fold = folds.emplace_back(fold_for(test, relations));
    if (fold.train.empty() || fold.test.empty())
      reject("{}: the recording is too short for {} folds whose windows do not overlap",
             data.source, count);
  }
  return folds;
}

}  // namespace shapejit
