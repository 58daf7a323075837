#include <algorithm>
#include <numeric>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "shapejit/evaluation.hpp"
#include "shapejit/labels.hpp"

namespace shapejit {
namespace {

using Unit = std::vector<std::size_t>;

/// The series that must stay together. A recording ties the groups that it has.
std::vector<Unit> units_of(const Dataset& data) {
  const bool is_one_recording =
      std::ranges::count(data.recordings, data.recordings.empty() ? "" : data.recordings[0]) ==
      std::ssize(data.recordings);
  std::vector<std::size_t> parents(data.size());
  std::iota(parents.begin(), parents.end(), 0U);
  const auto root = [&](std::size_t i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  for (const auto* keys : {&data.groups, &data.recordings}) {
    if (keys == &data.recordings && is_one_recording && !data.groups.empty()) continue;
    std::map<std::string_view, std::size_t> firsts;
    for (std::size_t i = 0; i < keys->size(); ++i)
      parents[root(i)] = root(firsts.try_emplace((*keys)[i], i).first->second);
  }
  std::vector<Unit> units(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) units[root(i)].push_back(i);
  std::erase(units, Unit());
  return units;
}

std::vector<Fold> stretches_of(const Dataset& data, std::size_t count) {
  std::vector<Fold> folds(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t first = data.size() * k / count;
    const std::size_t last = data.size() * (k + 1) / count - 1;
    for (std::size_t i = 0; i < data.size(); ++i) {
      if (i >= first && i <= last) folds[k].test.push_back(i);
      if (data.starts[i] + data.lengths[i] <= data.starts[first] ||
          data.starts[i] >= data.starts[last] + data.lengths[last])
        folds[k].train.push_back(i);
    }
    if (folds[k].train.empty())
      reject("{}: the recording is too short for {} folds whose windows do not overlap",
             data.source, count);
  }
  return folds;
}

}  // namespace

std::vector<Fold> make_folds(const Dataset& data, std::size_t count, std::uint64_t seed) {
  std::vector<Unit> units = units_of(data);
  const bool in_stretches = units.size() == 1 && data.groups.empty() && !data.starts.empty();
  if (const std::size_t most = in_stretches ? data.size() : units.size();
      count < 2 || count > most) {
    const char* noun = !data.groups.empty() ? "groups"
                       : most < data.size() ? "recordings"
                                            : "series";
    reject("{} must be from 2 to the number of {}, which is {}; not {}", option_named("cv"), noun,
           most, count);
  }
  if (in_stretches) return stretches_of(data, count);

  // The largest units first, each to the fold that has the least of its classes so far.
  Labels labels =
      Labels::from_text(data.targets.empty() ? data.labels : std::vector<std::string>());
  labels.classes.resize(data.size());
  std::vector<double> totals(labels.names.size() + 1);
  for (const std::uint32_t k : labels.classes) ++totals[k];
  Random(seed).sample_to_front(std::span(units), units.size());
  std::ranges::stable_sort(units, std::greater(), &Unit::size);
  std::vector<Fold> folds(count);
  std::vector<std::vector<double>> shares(count, std::vector<double>(totals.size()));
  std::vector<std::size_t> fold_of(data.size());
  for (const Unit& unit : units) {
    std::vector<std::pair<double, std::size_t>> loads;
    for (std::size_t f = 0; f < count; ++f) {
      double load = 0;
      for (const std::size_t i : unit)
        load += shares[f][labels.classes[i]] / totals[labels.classes[i]];
      loads.emplace_back(load, folds[f].test.size());
    }
    const std::size_t best = std::ranges::min_element(loads) - loads.begin();
    for (const std::size_t i : unit) {
      shares[best][labels.classes[i]] += 1 / totals[labels.classes[i]];
      folds[best].test.push_back(i);
      fold_of[i] = best;
    }
  }
  for (std::size_t f = 0; f < count; ++f) {
    std::ranges::sort(folds[f].test);
    for (std::size_t i = 0; i < data.size(); ++i) {
      if (fold_of[i] != f) folds[f].train.push_back(i);
    }
  }
  return folds;
}

}  // namespace shapejit
