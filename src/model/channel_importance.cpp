// How far the scores move when each series gets one channel of another.
#include <algorithm>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/random.hpp"
#include "base/round_up.hpp"
#include "forest/forest.hpp"
#include "model/parts.hpp"

namespace shapejit {
namespace {

constexpr std::size_t most_mixed_series = 200;

/// Copies of some series, in which one channel at a time is that of the next series.
class Mixture {
 public:
  explicit Mixture(SeriesBatch given) : given_(given), values_(given.size()) {
    for (std::size_t i = 0; i < given.size(); ++i) {
      values_[i].resize(given[i].channels() * given[i].length());
      series_.emplace_back(values_[i].data(), given[i].channels(), given[i].length());
    }
    for (std::size_t channel = 0; channel < given[0].channels(); ++channel) fill(channel, 0);
  }

  SeriesBatch swapping(std::size_t channel) {
    fill(std::exchange(swapped_, channel), 0);
    fill(channel, 1);
    return series_;
  }

 private:
  /// From the series so far on, stretched to the length.
  void fill(std::size_t channel, std::size_t shift) {
    for (std::size_t i = 0; i < given_.size(); ++i) {
      const SeriesView& from = given_[(i + shift) % given_.size()];
      const std::size_t length = given_[i].length();
      for (std::size_t t = 0; t < length; ++t)
        values_[i][channel * length + t] = from(channel, t * from.length() / length);
    }
  }

  SeriesBatch given_;
  std::vector<std::vector<double>> values_;
  std::vector<SeriesView> series_;
  std::size_t swapped_ = 0;
};

/// Which features of a member read each channel. No others need to be computed again.
class ChannelReaders {
 public:
  explicit ChannelReaders(const model::FeatureSet& set) : set_(set) {
    for (const auto& [view, block] : set.blocks()) {
      auto& by_channel = shapelets_.emplace_back(block->channels());
      const detail::ShapeletBlock* all = block->shapelets();
      for (std::size_t i = 0; all != nullptr && i < all->size(); ++i) {
        for (const std::uint32_t channel : view.sources_of(all->shapelet(i).channels))
          by_channel[channel].push_back(i);
      }
    }
  }

  /// Appends the member's number of each of their columns.
  std::vector<detail::ViewedBlock> of(std::size_t channel,
                                      std::vector<std::size_t>& columns) const {
    std::vector<detail::ViewedBlock> blocks;
    const auto add_columns = [&](std::size_t first, std::size_t count) {
      while (count-- > 0) columns.push_back(first++);
    };
    for (std::size_t b = 0, first = 0; const auto& [view, block] : set_.blocks()) {
      const detail::ShapeletBlock* all = block->shapelets();
      const std::vector<std::size_t>& own = shapelets_[b++][channel];
      if (all == nullptr) {
        std::vector<std::size_t> moved;
        const auto seen = view.channels_of(std::array{static_cast<std::uint32_t>(channel)});
        if (auto part = block->moved_by(seen, moved)) blocks.push_back({view, std::move(part)});
        for (const std::size_t j : moved) columns.push_back(first + j);
      } else if (own.size() == all->size()) {
        blocks.push_back({view, block});
        add_columns(first, block->columns());
      } else if (!own.empty()) {
        blocks.push_back({view, all->subset(own)});
        const std::size_t width = all->statistics().size();
        for (const std::size_t i : own) add_columns(first + i * width, width);
      }
      first += block->columns();
    }
    return blocks;
  }

 private:
  const model::FeatureSet& set_;
  std::vector<std::vector<std::vector<std::size_t>>> shapelets_;  ///< By block and channel.
};

/// How far one member's scores of some series move when some of their features change.
class Sensitivity {
 public:
  Sensitivity(const Engine& engine, const Stage& stage, const model::Member& member,
              SeriesBatch series)
      : scorer_(*member.scorer), trees_(member.head->forest.get()) {
    scores_ =
        scorer_.score(engine, stage, member.features, series, [&](std::span<const double> own) {
          before_.push_back(trees_ != nullptr ? std::vector(own.begin(), own.end())
                                              : scorer_.inputs(own));
        });
  }

  /// The sum of the squares, if series i had these values in these columns. It overwrites them.
  double of(std::size_t i, std::span<const std::size_t> columns, std::span<double> values) const {
    std::vector<double> changes(scorer_.outputs());
    if (trees_ != nullptr) {
      std::vector<float> features(before_[i].begin(), before_[i].end());
      for (std::size_t at = 0; at < columns.size(); ++at)
        features[columns[at]] = static_cast<float>(values[at]);
      trees_->predict(features.data(), 1, changes.data());
      std::ranges::transform(changes, scores_.row(i), changes.begin(), std::minus());
    } else {
      for (std::size_t at = 0; at < columns.size(); ++at)
        values[at] = scorer_.input(columns[at], values[at]) - before_[i][columns[at]];
      for (std::size_t k = 0; k < changes.size(); ++k) {
        const std::span<const double> slopes = scorer_.slopes(k);
        changes[k] =
            std::transform_reduce(columns.begin(), columns.end(), values.begin(), 0.0, std::plus(),
                                  [&](std::size_t j, double x) { return slopes[j] * x; });
      }
    }
    return std::inner_product(changes.begin(), changes.end(), changes.begin(), 0.0);
  }

 private:
  const model::Scorer& scorer_;
  const forest::Forest* trees_;
  std::vector<std::vector<double>> before_;
  Matrix scores_;
};

void add_changes(const Engine& engine, const Stage& stage, const model::Member& member,
                 SeriesBatch series, std::span<double> changes) {
  const Sensitivity sensitivity(engine, stage.part(0, 0.2), member, series);
  const ChannelReaders readers(member.features);
  Mixture mixture(series);
  const Pieces runs(series.size(), 32);
  std::vector<double> features;
  for (std::size_t channel = 0; channel < changes.size(); ++channel) {
    std::vector<std::size_t> columns;
    std::vector<detail::ViewedBlock> blocks = readers.of(channel, columns);
    if (blocks.empty()) continue;
    const model::FeatureSet set(std::move(blocks));
    const SeriesBatch mixed = mixture.swapping(channel);
    const Stage step = stage.part(0.2, 1).step(channel, changes.size());
    features.resize(runs.largest() * columns.size());
    for (std::size_t run = 0; run < runs.count(); ++run) {
      set.compute(engine, step.step(run, runs.count()), mixed, runs.first(run), runs.size(run),
                  {features.data(), columns.size()});
      for (std::size_t i = 0; i < runs.size(run); ++i) {
        changes[channel] +=
            member.share * sensitivity.of(runs.first(run) + i, columns,
                                          {&features[i * columns.size()], columns.size()});
      }
    }
  }
}

}  // namespace

std::vector<double> AnyModel::channel_importance(const Engine& engine, SeriesBatch given) const {
  parts_->require_head();
  const series::Conformed conformed = parts_->conform(engine, given);
  const SeriesBatch series = conformed.series();
  if (series.empty()) reject("there are no series");
  if (channels() == 1) return {1};
  std::vector<double> changes(channels());
  std::vector<SeriesView> some(series.begin(), series.end());
  const std::size_t count = std::min(some.size(), most_mixed_series);
  Random(0).sample_to_front(std::span(some), count);
  some.erase(some.begin() + static_cast<std::ptrdiff_t>(count), some.end());
  const Stage stage(engine.run_options(), "explain");
  for (std::size_t m = 0; count > 1 && m < parts_->members.size(); ++m) {
    const model::Member& member = parts_->members[m];
    std::uint64_t values = (count + 64) * member.features.columns();
    for (const SeriesView& one : some) values += one.channels() * one.length();
    require_memory(engine.run_options(), series, values * sizeof(double), "explaining");
    add_changes(engine, stage.step(m, parts_->members.size()), member, some, changes);
  }
  // A single series has no other to swap channels with.
  if (count == 1) {
    const Matrix points = saliency(engine, given, {})[0].points;
    for (std::size_t i = 0; i < points.values().size(); ++i)
      changes[i / points.columns()] += points.values()[i] * points.values()[i];
  }
  const double total = std::accumulate(changes.begin(), changes.end(), 0.0);
  for (double& change : changes)
    change = total > 0 ? change / total : 1 / static_cast<double>(channels());
  return changes;
}

}  // namespace shapejit
