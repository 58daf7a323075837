// Which points and channels of a series a model's scores come from.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/random.hpp"
#include "base/vectorized.hpp"
#include "model/parts.hpp"

namespace shapejit {
namespace {

/// For each feature, the input of the scorer from which on a pattern counts as showing, and which
/// way that is.
struct Onsets {
  explicit Onsets(const model::Member& member) {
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

/// One after the other, stretched to a length.
void append_channel(const SeriesView& series, std::size_t channel, std::size_t length,
                    std::vector<double>& values) {
  for (std::size_t t = 0; t < length; ++t)
    values.push_back(series(channel, t * series.length() / length));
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
  std::vector<Saliency> all(series.size());
  const auto explain_one = [&](const Engine& own, std::size_t i) {
    const model::Scored found =
        renumbering_series([=](std::size_t) { return i; },
                           [&] { return model::Scored(*this, own, series[i], output); });
    Matrix points(series[i].channels(), series[i].length());
    for (std::size_t m = 0; m < members.size(); ++m) {
      members[m].features.locate(own, series[i], found.features[m],
                                 evidence_of(onsets[m], members[m].scorer->slopes(found.row),
                                             members[m].share * found.factor,
                                             members[m].scorer->inputs(found.features[m])),
                                 points);
    }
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

std::vector<double> AnyModel::channel_importance(const Engine& engine, SeriesBatch given) const {
  parts_->require_head();
  const series::Conformed conformed = parts_->conform(engine, given);
  const SeriesBatch series = conformed.series();
  const auto& members = parts_->members;
  if (series.empty()) reject("there are no series");
  const std::size_t channels = this->channels();
  if (channels == 1) return {1};
  std::vector<double> changes(channels);
  std::vector<SeriesView> some(series.begin(), series.end());
  const std::size_t count = std::min<std::size_t>(some.size(), 200);
  Random(0).sample_to_front(std::span(some), count);
  some.erase(some.begin() + static_cast<std::ptrdiff_t>(count), some.end());
  const Stage stage(engine.run_options(), "explain");
  std::vector<Matrix> before;
  for (std::size_t channel = 0; count > 1 && channel < channels; ++channel) {
    std::vector<std::vector<double>> values(count);
    std::vector<SeriesView> mixed;
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t c = 0; c < channels; ++c)
        append_channel(some[c == channel ? (i + 1) % count : i], c, some[i].length(), values[i]);
      mixed.emplace_back(values[i].data(), channels, some[i].length());
    }

    const Engine own = engine.with(stage.step(channel, channels).options());
    for (std::size_t m = 0; m < members.size(); ++m) {
      if (channel == 0) before.push_back(parts_->scores(m, own, some));
      const Matrix after = parts_->scores(m, own, mixed);
      for (std::size_t i = 0; i < after.values().size(); ++i) {
        const double change = after.values()[i] - before[m].values()[i];
        changes[channel] += members[m].share * change * change;
      }
    }
  }
  // A single series has no other to swap channels with.
  if (count == 1) {
    const Matrix points = saliency(engine, series, {})[0].points;
    for (std::size_t i = 0; i < points.values().size(); ++i)
      changes[i / points.columns()] += points.values()[i] * points.values()[i];
  }
  const double total = std::accumulate(changes.begin(), changes.end(), 0.0);
  for (double& change : changes)
    change = total > 0 ? change / total : 1 / static_cast<double>(channels);
  return changes;
}

}  // namespace shapejit
