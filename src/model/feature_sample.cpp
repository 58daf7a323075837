#include "model/feature_sample.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <tuple>

#include "base/fail.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "model/learning.hpp"
#include "model/remainder.hpp"
#include "series/ranges.hpp"

namespace shapejit::model {
namespace {

constexpr double steps_to_a_deviation = 16;

/// Each costs a search of all prototypes, which a small fit would feel.
std::size_t probes_among(double series_count) {
  return static_cast<std::size_t>(std::clamp(series_count / 4, 256.0, 512.0));
}

/// A few neighbours from each of equal stretches, since single ones would each miss the cache. They
/// depend on the number of features alone.
std::vector<std::uint32_t> sampled_columns(std::size_t features) {
  std::vector<std::uint32_t> columns(std::min(features, most_sampled_columns));
  std::iota(columns.begin(), columns.end(), 0U);
  if (columns.size() == features) return columns;
  constexpr std::size_t run = 4;
  constexpr std::size_t count = most_sampled_columns / run;
  Random random(0);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t first = i * (features / run) / count;
    const std::size_t chosen = first + random.below((i + 1) * (features / run) / count - first);
    std::iota(&columns[i * run], &columns[i * run] + run, static_cast<std::uint32_t>(chosen * run));
  }
  return columns;
}

/// The places of `most` items. Each class has its first ones, in proportion to the root of its
/// size, so that a rare class is not taken for an unknown one. An item stands for `sizes[i]`.
std::vector<std::size_t> fair_choice(std::span<const std::uint32_t> classes,
                                     std::span<const double> sizes, std::size_t most) {
  std::vector<double> totals(std::ranges::max(classes) + 1);
  for (std::size_t i = 0; i < classes.size(); ++i) totals[classes[i]] += sizes[i];
  std::vector<double> taken(totals.size());
  std::vector<std::pair<double, std::size_t>> turns(classes.size());
  for (std::size_t i = 0; i < classes.size(); ++i)
    turns[i] = {taken[classes[i]]++ / std::sqrt(totals[classes[i]]), i};
  std::vector<std::size_t> places(std::min(most, classes.size()));
  std::ranges::partial_sort(turns, turns.begin() + std::ssize(places));
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = turns[i].second;
  return places;
}

/// A channel that no feature reads may hold anything, and one that never changed says nothing.
std::vector<ChannelBounds> bounds_of(const detail::FeatureSet& set, SeriesBatch series) {
  std::vector<ChannelBounds> all;
  for (std::uint32_t c = 0; c < series[0].channels(); ++c) {
    const auto reads = [&](const detail::ViewedBlock& one) {
      const auto read = one.block->channels_read();
      return read.empty() || std::ranges::binary_search(read, c);
    };
    if (std::ranges::none_of(set.blocks(), reads)) continue;
    ChannelBounds seen{c, INFINITY, -INFINITY, INFINITY, 0};
    for (const SeriesView& one : series) {
      const auto [level, spread] = series::level_and_spread(one, c);
      seen = {c, std::min(seen.least_level, level), std::max(seen.greatest_level, level),
              std::min(seen.least_spread, spread), std::max(seen.greatest_spread, spread)};
    }
    const double width = std::max(seen.greatest_level - seen.least_level, seen.greatest_spread);
    if (width > 0) {
      all.push_back({c, seen.least_level - 8 * width, seen.greatest_level + 8 * width,
                     seen.least_spread / 16, 16 * width});
    }
  }
  return all;
}

/// So many of the ascending values, evenly and with the greatest.
void append_quantiles(std::span<const double> values, std::size_t count, std::vector<double>& all) {
  for (std::size_t i = 0; i < count; ++i)
    all.push_back(values[values.size() - 1 - i * values.size() / count]);
}

}  // namespace

FeatureSample::FeatureSample(const detail::FeatureSet& set, const ridge::RidgeProblem& problem,
                             std::span<const std::uint32_t> classes,
                             std::span<const std::size_t> candidates, std::size_t most_prototypes)
    : set_(set), problem_(problem), classes_(classes), columns_(sampled_columns(set.columns())) {
  std::vector<std::size_t> order(candidates.begin(), candidates.end());
  if (order.empty()) {
    order.resize(problem.row_weights.size());
    std::iota(order.begin(), order.end(), 0U);
  }
  std::erase_if(order, [&](std::size_t row) { return problem.row_weights[row] == 0; });
  if (order.empty() || columns_.empty()) return;
  Random(0).sample_to_front(std::span(order), order.size());

  std::vector<std::uint32_t> own(order.size());
  std::ranges::transform(order, own.begin(), [&](std::size_t row) { return class_of(row); });
  for (const std::size_t at : fair_choice(own, std::vector<double>(own.size(), 1), most_prototypes))
    prototypes_.push_back(order[at]);
  // Without its class, a series would be as strange as one of an unknown class.
  std::vector<bool> is_unscored(problem.row_weights.size());
  for (const std::size_t row : problem.hold_outs.unscored) is_unscored[row] = true;
  const std::size_t most_probes = probes_among(static_cast<double>(order.size()));
  for (const std::size_t row : order) {
    if (!is_unscored[row] && probes_.size() < most_probes) probes_.push_back(row);
  }
  rows_ = prototypes_;
  rows_.insert(rows_.end(), probes_.begin(), probes_.end());
  std::ranges::sort(rows_);
  rows_.erase(std::ranges::unique(rows_).begin(), rows_.end());
  if (!set.fits_floats()) kept_ = std::vector<double>();
  std::visit([&](auto& kept) { kept.resize(rows_.size() * columns_.size()); }, kept_);
}

std::size_t FeatureSample::slot_of(std::size_t row) const {
  return std::ranges::lower_bound(rows_, row) - rows_.begin();
}

template <class Feature>
void FeatureSample::add(std::size_t row, const Feature* features) {
  const std::size_t slot = slot_of(row);
  if (slot == rows_.size() || rows_[slot] != row) return;
  std::visit(
      [&]<class Kept>(std::vector<Kept>& kept) {
        std::ranges::transform(columns_, &kept[slot * columns_.size()],
                               [&](std::uint32_t j) { return static_cast<Kept>(features[j]); });
      },
      kept_);
}

template void FeatureSample::add(std::size_t, const double*);
template void FeatureSample::add(std::size_t, const float*);

// The unit of a feature is its deviation within the classes, so those that tell them apart count
// for more. Its whole deviation keeps that from being 0, and stands in where the series are few.
void FeatureSample::learn_scales(Typicality& typicality) const {
  const std::size_t width = columns_.size();
  std::map<std::uint32_t, std::vector<std::size_t>> slots_by_class;
  for (const std::size_t row : prototypes_) slots_by_class[class_of(row)].push_back(slot_of(row));
  // Of the differences from the first series, so that an offset costs no digits.
  std::vector<double> first(width);
  std::vector<double> sums(width);
  std::vector<double> squares(width);
  std::vector<double> between(width);
  const auto sum_up = [&](const auto& kept) {
    std::copy_n(kept.begin(), width, first.begin());
    for (const auto& [k, slots] : slots_by_class) {
      std::vector<double> own(width);
      for (const std::size_t slot : slots) {
        for (std::size_t j = 0; j < width; ++j) {
          const double difference = kept[slot * width + j] - first[j];
          own[j] += difference;
          squares[j] += difference * difference;
        }
      }
      const double share = 1 / static_cast<double>(slots.size());
      for (std::size_t j = 0; j < width; ++j) {
        sums[j] += own[j];
        between[j] += own[j] * share * own[j];
      }
    }
  };
  std::visit(sum_up, kept_);
  const auto count = static_cast<double>(prototypes_.size());
  const double freedom = count - static_cast<double>(slots_by_class.size());
  constexpr double prior = 8;
  for (std::size_t j = 0; j < width; ++j) {
    const double shift = sums[j] / count;
    const double whole = std::max(squares[j] / count - shift * shift, 0.0);
    const double within =
        (std::max(squares[j] - between[j], 0.0) + prior * whole) / (freedom + prior) + whole / 20;
    const double factor = steps_to_a_deviation / std::sqrt(within);
    const bool varies = std::sqrt(whole) > problem_.noise_level(columns_[j]);
    typicality.centers.push_back(first[j] + shift);
    typicality.factors.push_back(varies && std::isfinite(factor) ? factor : 0);
  }
}

void FeatureSample::round(const Typicality& typicality, std::size_t row,
                          std::uint8_t* bytes) const {
  std::visit(
      [&](const auto& kept) { typicality.round(&kept[slot_of(row) * columns_.size()], bytes); },
      kept_);
}

void FeatureSample::append_prototypes(std::span<const std::size_t> rows,
                                      Typicality& typicality) const {
  typicality.prototypes.resize((typicality.classes.size() + rows.size()) * columns_.size());
  for (const std::size_t row : rows) {
    round(typicality, row, &typicality.prototypes[typicality.classes.size() * columns_.size()]);
    typicality.classes.push_back(class_of(row));
  }
}

std::vector<double> FeatureSample::held_out_distances(const RunOptions& run,
                                                      const Typicality& typicality,
                                                      std::span<const std::size_t> own,
                                                      const PlacesByRow& sources) const {
  const std::size_t count = typicality.classes.size();
  PlacesByRow places;
  for (std::size_t i = 0; i < own.size(); ++i) places.emplace_back(own[i], count - own.size() + i);
  std::ranges::sort(places);
  const auto without = [&](std::span<const std::size_t> rows) {
    return std::make_shared<const Remainder>(mask_without(places, count, rows),
                                             mask_without(sources, columns_.size(), rows));
  };
  std::vector<std::shared_ptr<const Remainder>> remainders(rows_.size());
  for (const auto& [rows, scored] : problem_.hold_outs.sets) {
    std::shared_ptr<const Remainder> shared;
    for (const std::size_t row : std::span(rows).first(scored)) {
      if (!std::ranges::binary_search(rows_, row)) continue;
      if (!shared) shared = without(rows);
      remainders[slot_of(row)] = shared;
    }
  }

  std::vector<double> distances(probes_.size());
  const Pieces tasks(probes_.size(), 8);
  const Stage stage = Stage(run, "ridge").part(1, 1);
  stage.sized_for(static_cast<double>(probes_.size() * typicality.prototypes.size()))
      .for_each(tasks.count(), [&](std::size_t task, unsigned) {
        std::vector<std::uint8_t> bytes(columns_.size());
        for (std::size_t i = tasks.first(task); i < tasks.first(task + 1); ++i) {
          const auto own_place =
              std::ranges::equal_range(places, probes_[i], {}, &PlacesByRow::value_type::first);
          if (own_place.empty()) {
            round(typicality, probes_[i], bytes.data());
          } else {
            std::copy_n(&typicality.prototypes[own_place[0].second * bytes.size()], bytes.size(),
                        bytes.begin());
          }
          const auto& shared = remainders[slot_of(probes_[i])];
          distances[i] =
              (shared ? shared : without({&probes_[i], 1}))->distance(bytes, typicality.prototypes);
        }
      });
  std::erase(distances, INFINITY);
  std::ranges::sort(distances);
  return distances;
}

std::optional<Typicality> FeatureSample::learn(const RunOptions& run, SeriesBatch series) const {
  if (probes_.empty()) return {};
  Typicality typicality;
  typicality.columns = columns_;
  PlacesByRow sources;
  Stage(run, "ridge")
      .part(1, 1)
      .side_by_side({[&] {
                       learn_scales(typicality);
                       append_prototypes(prototypes_, typicality);
                     },
                     [&] { typicality.bounds = bounds_of(set_, series); },
                     [&] { sources = sources_of(set_, columns_); }});
  typicality.held_out = held_out_distances(run, typicality, prototypes_, sources);
  if (typicality.held_out.empty()) return {};
  return typicality;
}

Typicality FeatureSample::added_to(Typicality known, std::span<const double> known_sizes,
                                   const RunOptions& run, SeriesBatch series) const {
  if (known.columns != columns_) reject("the features of the prototypes do not fit the model's");
  // Within a class, old and new prototypes take turns in proportion to the series behind them.
  std::vector<std::uint32_t> classes = known.classes;
  for (const std::size_t row : prototypes_) classes.push_back(class_of(row));
  const std::size_t old = known.classes.size();
  using Source = std::pair<std::uint32_t, bool>;
  std::map<Source, double> sizes;
  std::map<Source, double> counts;
  std::map<Source, double> taken;
  for (std::uint32_t k = 0; k < known_sizes.size(); ++k) sizes[{k, false}] = known_sizes[k];
  for (std::size_t row = 0; row < series.size(); ++row) ++sizes[{class_of(row), true}];
  for (std::size_t i = 0; i < classes.size(); ++i) ++counts[{classes[i], i >= old}];
  std::vector<std::tuple<double, std::size_t, double>> turns;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    const Source source{classes[i], i >= old};
    const double size = std::max(sizes[source], 1.0);
    turns.emplace_back((taken[source]++ + 0.5) / size, i, size / counts[source]);
  }
  std::ranges::sort(turns);
  std::vector<std::uint32_t> ordered;
  std::vector<double> stands_for;
  for (const auto& [turn, i, size] : turns) {
    ordered.push_back(classes[i]);
    stands_for.push_back(size);
  }

  Typicality all{known.columns, known.centers, known.factors, {}, {}, {}, known.bounds};
  std::vector<std::size_t> own;
  for (const std::size_t at : fair_choice(ordered, stands_for, usual_prototypes)) {
    const std::size_t i = std::get<1>(turns[at]);
    if (i >= old) {
      own.push_back(prototypes_[i - old]);
      continue;
    }
    all.classes.push_back(classes[i]);
    std::copy_n(&known.prototypes[i * columns_.size()], columns_.size(),
                std::back_inserter(all.prototypes));
  }
  append_prototypes(own, all);

  const std::vector<double> distances = held_out_distances(run, all, own, {});
  const double seen = std::accumulate(known_sizes.begin(), known_sizes.end(), 0.0);
  const auto added = static_cast<double>(series.size());
  const auto most_probes = static_cast<double>(probes_among(seen + added));
  const auto kept_of = [&](const std::vector<double>& values, double size) {
    return std::min(values.size(), static_cast<std::size_t>(
                                       std::ceil(most_probes * size / (seen + added) + 1e-9)));
  };
  append_quantiles(known.held_out, kept_of(known.held_out, seen), all.held_out);
  append_quantiles(distances, kept_of(distances, added), all.held_out);
  std::ranges::sort(all.held_out);

  for (const ChannelBounds& wanted : bounds_of(set_, series)) {
    const auto own_bounds = std::ranges::find(all.bounds, wanted.channel, &ChannelBounds::channel);
    if (own_bounds == all.bounds.end()) continue;
    *own_bounds = {wanted.channel, std::min(own_bounds->least_level, wanted.least_level),
                   std::max(own_bounds->greatest_level, wanted.greatest_level),
                   std::min(own_bounds->least_spread, wanted.least_spread),
                   std::max(own_bounds->greatest_spread, wanted.greatest_spread)};
  }
  return all;
}

std::shared_ptr<const Typicality> learn_typicality(const Engine& engine,
                                                   const detail::FeatureSet& set,
                                                   SeriesBatch series, const Answers& answers,
                                                   std::size_t most_prototypes) {
  const RunOptions& run = engine.run_options();
  RunOptions silent = run;
  silent.on_progress = nullptr;
  ridge::RidgeProblem problem{Matrix(), std::vector<double>(series.size(), 1),
                              set.noise_levels(run, series)};
  problem.hold_outs = plan_of(silent, traces_of(silent, series), answers, series.size()).hold_outs;
  std::span<const std::uint32_t> classes;
  if (answers.targets.empty()) classes = answers.labels.classes;
  FeatureSample sample(set, problem, classes, {}, most_prototypes);
  std::vector<double> features(set.columns());
  for (const std::size_t row : sample.rows()) {
    set.compute(engine, Stage(silent, ""), series, row, 1, {features.data()});
    sample.add(row, features.data());
  }
  std::optional<Typicality> typicality = sample.learn(silent, series);
  return typicality ? std::make_shared<Typicality>(std::move(*typicality)) : nullptr;
}

}  // namespace shapejit::model
