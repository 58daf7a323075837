// Which points of a series a model's scores come from.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/vectorized.hpp"
#include "model/parts.hpp"

namespace shapejit {
namespace {

/// For each feature, the input of the scorer from which on a pattern counts as showing, and which
/// way that is.
struct Onsets {
  explicit Onsets(const model::Member& member) {
    if (member.head->forest) return;
    for (const auto& [view, block] : member.features.blocks())
      std::ranges::copy(block->onsets(), std::back_inserter(directions));
    const LinearModel& linear = member.head->linear;
    for (std::size_t j = 0; j < directions.size(); ++j)
      values.push_back(std::max(linear.means[j] - directions[j] * linear.scales[j], 0.0));
    values = member.scorer->inputs(values);
  }

  std::vector<double> values;
  std::vector<double> directions;
};

/// What each feature adds to a score by showing its pattern.
SHAPEJIT_VECTORIZED std::vector<double> evidence_of(const Onsets& onsets,
                                                    std::span<const double> slopes, double factor,
                                                    std::span<const double> inputs) {
  std::vector<double> amounts(inputs.size());
  const double* values = onsets.values.data();
  const double* directions = onsets.directions.data();
#pragma omp simd
  for (std::size_t j = 0; j < inputs.size(); ++j) {
    const double excess = inputs[j] - values[j];
    const double amount = factor * slopes[j] * excess;
    amounts[j] = directions[j] * excess > 0 ? amount : 0;
  }
  return amounts;
}

/// Blocks place evidence in floats, and targets may be of any size. A power of two changes no
/// digit.
double unit_of_scores(const model::Parts& parts) {
  double largest = 0;
  for (std::size_t m = 0; parts.class_names.empty() && m < parts.members.size(); ++m) {
    for (const double weight : parts.members[m].head->linear.weights.values())
      largest = std::max(largest, std::abs(weight));
  }
  return std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
}

}  // namespace

std::vector<Saliency> AnyModel::saliency(const Engine& engine, SeriesBatch given,
                                         std::optional<std::size_t> output) const {
  parts_->require_head();
  const series::Conformed conformed = parts_->conform(engine, given);
  const SeriesBatch series = conformed.series();
  const auto& members = parts_->members;
  const RunOptions& run = engine.run_options();
  std::uint64_t values = 2 * feature_count() * run.threads;
  for (const SeriesView& one : given) values += 2 * one.channels() * one.length();
  require_memory(run, series, values * sizeof(double), "explaining");
  // The first series loads the kernels, whose warnings must come on this thread.
  const Engine first_engine = engine.with({.threads = 1, .on_warning = run.on_warning});
  const Engine quiet = engine.with({.threads = 1, .on_warning = [](const Warning&) {}});
  const std::vector<Onsets> onsets(members.begin(), members.end());
  const double unit = unit_of_scores(*parts_);
  std::vector<Saliency> all(series.size());
  const auto explain_one = [&](const Engine& own, std::size_t i) {
    const model::Scored found =
        renumbering_series([=](std::size_t) { return i; },
                           [&] { return model::Scored(*this, own, series[i], output); });
    Matrix points(series[i].channels(), series[i].length());
    for (std::size_t m = 0; m < members.size(); ++m) {
      if (members[m].head->forest || members[m].share == 0) continue;
      members[m].features.locate(own, series[i], found.features[m],
                                 evidence_of(onsets[m], members[m].scorer->slopes(found.row),
                                             members[m].share * found.factor / unit,
                                             members[m].scorer->inputs(found.features[m])),
                                 points);
    }
    for (double& amount : points.values()) amount *= unit;
    const double placed = std::accumulate(points.values().begin(), points.values().end(), 0.0);
    all[i] = {found.class_index, conformed.trace_back(i, std::move(points)), found.score,
              found.score - placed};
  };
  if (series.empty()) return all;
  explain_one(first_engine, 0);
  parallel_for(run, "explain", series.size() - 1,
               [&](std::size_t i, unsigned) { explain_one(quiet, i + 1); });
  return all;
}

}  // namespace shapejit
