#include <cmath>

#include "pooled/features.hpp"

namespace shapejit::pooled {
namespace {

using kernels::pool_width;

class PooledBlock : public detail::ShapeletBlock {
 public:
  explicit PooledBlock(Parts parts) : plan_(std::move(parts)) {}

  const Parts& parts() const { return plan_.parts; }
  std::size_t size() const override { return plan_.starts.back(); }
  std::size_t channels() const override { return parts().scales.size(); }
  std::span<const std::uint32_t> channels_read() const override { return plan_.channels; }
  const detail::BlockKind& kind() const override { return block_kind; }
  void save(ChunkWriter& out) const override { save_parts(out, parts()); }
  double faintness() const override { return 2; }
  std::string_view arithmetic() const override { return "int8"; }

  std::span<const Statistic* const> statistics() const override {
    static constexpr std::array all{&detail::least_distance, &detail::shortfall};
    return all;
  }

  Shapelet shapelet(std::size_t index) const override {
    const auto [number, lane] = place_of(index);
    const Panel& panel = parts().panels[number];
    Shapelet one{.channels = panel.channels,
                 .dilation = panel.dilation,
                 .threshold = static_cast<float>(panel.thresholds[lane]) * level_size(panel),
                 .normalized = panel.normalized,
                 .origin = panel.origins[lane],
                 .padding = panel.padding(),
                 .stride = panel.stride,
                 .smoothing = panel.smoothing};
    one.values.reserve(panel.terms());
    for (std::size_t j = 0; j < panel.terms(); ++j) {
      const auto [center, unit] =
          panel.normalized ? ChannelScale() : parts().scales[panel.channels[j / panel.length]];
      one.values.push_back(center + unit * panel.levels[lane * panel.terms() + j] / panel.steps);
    }
    return one;
  }

  std::uint64_t bytes() const override {
    std::uint64_t total = 0;
    for (const Panel& panel : parts().panels)
      total += sizeof(Panel) + pool_width * (sizeof(ShapeletOrigin) + 4 * panel.terms() + 8);
    return total;
  }

  std::vector<unsigned> kernel_ids() const override {
    std::vector<unsigned> ids;
    for (const Panel& panel : parts().panels) ids.push_back(signature_of(panel).id());
    return ids;
  }

  void compute(const Engine& engine, SeriesBatch series,
               detail::FeatureRows features) const override {
    compute_features(engine, plan_, series, features);
  }

  std::vector<double> profile(const Engine& engine, std::size_t shapelet,
                              SeriesView series) const override {
    const auto place = place_of(shapelet);
    const Panel& panel = parts().panels[place.first];
    std::vector<double> distances(panel.window_count(series.length()) * panel.stride);
    trace_panels(engine, plan_, place.first, place.first + 1, series,
                 [&](std::size_t, std::size_t window, auto levels) {
                   for (std::size_t i = place.second; i < levels.size(); i += pool_width)
                     std::fill_n(&distances[window++ * panel.stride], panel.stride,
                                 static_cast<float>(levels[i]) * level_size(panel));
                 });
    return distances;
  }

  std::vector<Contribution> matches(const Engine& engine, SeriesView series) const override {
    std::vector<Contribution> all(size(), {.distance = INFINITY});
    trace_panels(engine, plan_, 0, parts().panels.size(), series,
                 [&](std::size_t number, std::size_t first, auto levels) {
                   const Panel& panel = parts().panels[number];
                   const float size = level_size(panel);
                   for (std::size_t lane = 0; lane < panel.size(); ++lane) {
                     Contribution& match = all[plan_.starts[number] + lane];
                     for (std::size_t i = lane; i < levels.size(); i += pool_width) {
                       match.count += levels[i] < panel.thresholds[lane] ? panel.stride : 0;
                       if (static_cast<float>(levels[i]) * size >= match.distance) continue;
                       match.distance = static_cast<float>(levels[i]) * size;
                       match.position = (first + i / pool_width) * panel.stride;
                     }
                   }
                 });
    return all;
  }

  void locate(const Engine& engine, std::span<const double> features,
              std::span<const double> amounts, detail::EvidenceMap& map) const override {
    locate_features(engine, plan_, features, amounts, map);
  }

  std::shared_ptr<const Block> subset(std::span<const std::size_t> indices) const override {
    Parts kept{parts().scales};
    for (std::size_t last = SIZE_MAX; const std::size_t index : indices) {
      const auto [number, lane] = place_of(index);
      const Panel& from = parts().panels[number];
      if (std::exchange(last, number) != number)
        kept.panels.push_back({from.length,
                               from.dilation,
                               from.normalized,
                               from.channels,
                               from.padded,
                               from.steps,
                               {},
                               {},
                               {},
                               from.stride,
                               from.smoothing});
      Panel& to = kept.panels.back();
      std::copy_n(&from.levels[lane * from.terms()], from.terms(), std::back_inserter(to.levels));
      to.thresholds.push_back(from.thresholds[lane]);
      to.origins.push_back(from.origins[lane]);
    }
    return make_block(std::move(kept));
  }

  std::shared_ptr<const Block> with_origins(const detail::OriginChange& change) const override {
    Parts changed = parts();
    for (Panel& panel : changed.panels) std::ranges::for_each(panel.origins, change);
    return make_block(std::move(changed));
  }

 private:
  /// The panel and the lane.
  std::pair<std::size_t, std::size_t> place_of(std::size_t shapelet) const {
    const std::size_t panel =
        std::ranges::upper_bound(plan_.starts, shapelet) - plan_.starts.begin() - 1;
    return {panel, shapelet - plan_.starts[panel]};
  }

  Plan plan_;
};

}  // namespace

const detail::BlockKind block_kind{"pooled", load_block, c_code};

std::shared_ptr<const detail::Block> make_block(Parts parts) {
  return std::make_shared<PooledBlock>(std::move(parts));
}

const Parts& parts_of(const detail::Block& block) {
  return dynamic_cast<const PooledBlock&>(block).parts();
}

}  // namespace shapejit::pooled
