#include "rdst/rdst_block.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "rdst/features.hpp"
#include "rdst/kernel_set.hpp"

namespace shapejit::detail {
namespace {

/// By how much normalizing magnifies the rounding of a window like the one that gave the shapelet.
double magnification(const Shapelet& shapelet, const TransformParts& parts, SeriesBatch series) {
  if (!shapelet.origin || shapelet.origin->series >= series.size()) return 1;
  const SeriesView& source = series[shapelet.origin->series];
  const std::size_t period = std::max(source.length(), parts.min_length);
  const std::size_t length = shapelet.length();
  double most = 1;
  for (const std::uint32_t channel : shapelet.channels) {
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (std::size_t j = 0, time = shapelet.origin->start; j < length; ++j) {
      const double value = source(channel, std::min(time, source.length() - 1));
      low = std::min(low, value);
      high = std::max(high, value);
      time += shapelet.dilation;
      if (time >= period) time -= period;
    }
    const double spread = std::max((high - low) / 2, parts.flat_limits[channel]);
    if (spread > 0) most = std::max(most, std::max(high, -low) / spread);
  }
  return most;
}

struct RdstBlock : ShapeletBlock {
  explicit RdstBlock(std::shared_ptr<const TransformPlan> given) : plan(std::move(given)) {}

  std::size_t size() const override { return parts.shapelets.size(); }
  Shapelet shapelet(std::size_t index) const override { return parts.shapelets[index]; }
  std::size_t channels() const override { return parts.flat_limits.size(); }
  const BlockKind& kind() const override { return rdst_kind; }
  void save(ChunkWriter& out) const override { save_parts(out, parts); }
  /// Counts are small whole numbers, and noisy.
  double faintness() const override { return 0.5; }
  std::size_t min_length() const override { return parts.min_length; }
  Precision precision() const override { return parts.precision; }

  std::span<const Statistic* const> statistics() const override {
    static constexpr std::array all{&least_distance, &best_position, &occurrences};
    return all;
  }

  std::uint64_t bytes() const override {
    std::uint64_t total = 0;
    for (const Shapelet& one : parts.shapelets)
      total += 2 * sizeof(Shapelet) + 3 * sizeof(double) * one.values.size();
    return total;
  }

  std::vector<unsigned> kernel_ids() const override {
    return ids_of(signatures_for(plan->lengths, plan->single(), plan->multivariate()));
  }

  void compute(const Engine& engine, SeriesBatch series, FeatureRows features) const override {
    compute_features(engine, *plan, series, features);
  }

  std::vector<double> profile(const Engine& engine, std::size_t shapelet,
                              SeriesView series) const override {
    return compute_profile(engine, *plan, shapelet, series);
  }

  std::vector<Contribution> matches(const Engine& engine, SeriesView series) const override {
    Matrix features(size(), statistics().size());
    compute(engine, {&series, 1}, {features.values().data()});
    const std::size_t length = std::max(series.length(), parts.min_length);
    std::vector<Contribution> all(size());
    for (std::size_t i = 0; i < all.size(); ++i) {
      const std::size_t windows =
          parts.phase_invariance ? length : length - parts.shapelets[i].span() + 1;
      const double unit = parts.normalize_output ? static_cast<double>(windows) : 1;
      all[i].distance = features(i, 0);
      all[i].position = std::llround(features(i, 1) * unit);
      all[i].count = std::llround(features(i, 2) * unit);
    }
    return all;
  }

  void locate(const Engine& engine, std::span<const double> features,
              std::span<const double> amounts, EvidenceMap& map) const override {
    locate_features(engine, *plan, features, amounts, map);
  }

  std::shared_ptr<const Block> subset(std::span<const std::size_t> indices) const override {
    TransformParts kept = parts;
    kept.shapelets.clear();
    for (const std::size_t i : indices) kept.shapelets.push_back(parts.shapelets[i]);
    return rdst_block(std::move(kept));
  }

  // Positions and counts are exact. A distance is small where a window is like the shapelet, so its
  // rounding is in proportion to the shapelet's values.
  bool has_noise() const override { return true; }
  std::vector<double> noise_levels(SeriesBatch series) const override {
    const bool narrow = parts.precision != Precision::float64 ||
                        std::ranges::any_of(series, &SeriesView::is_float32);
    const double rounding = 2 * (narrow ? std::numeric_limits<float>::epsilon()
                                        : std::numeric_limits<double>::epsilon());
    constexpr double most_normalized_rounding = 1e-3;

    std::vector<double> levels(columns());
    for (std::size_t i = 0; i < parts.shapelets.size(); ++i) {
      const Shapelet& shapelet = parts.shapelets[i];
      double& level = levels[features_per_shapelet * i];
      if (shapelet.normalized) {
        const double each = 2 * rounding * magnification(shapelet, parts, series);
        level =
            static_cast<double>(shapelet.values.size()) * std::min(each, most_normalized_rounding);
      } else {
        for (const double value : shapelet.values) level += rounding * std::abs(value) / 4;
      }
    }
    return levels;
  }

  std::shared_ptr<const Block> with_origins(const OriginChange& change) const override {
    TransformParts changed = parts;
    for (Shapelet& one : changed.shapelets) {
      if (one.origin) change(*one.origin);
    }
    return rdst_block(std::move(changed));
  }

  std::shared_ptr<const TransformPlan> plan;
  const TransformParts& parts = plan->parts;
};

}  // namespace

const BlockKind rdst_kind{"rdst", load_rdst, rdst_c_code};

std::shared_ptr<const Block> rdst_block(std::shared_ptr<const TransformPlan> plan) {
  return std::make_shared<RdstBlock>(std::move(plan));
}

const TransformPlan& plan_of(const Block& block) {
  return *dynamic_cast<const RdstBlock&>(block).plan;
}

const TransformParts& parts_of(const Block& block) {
  return plan_of(block).parts;
}

}  // namespace shapejit::detail
