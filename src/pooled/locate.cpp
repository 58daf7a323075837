// Where the features of pooled shapelets come from.
#include <utility>

#include "base/vectorized.hpp"
#include "pooled/features.hpp"

namespace shapejit::pooled {
namespace {

using kernels::pool_width;
using LaneLevels = std::array<std::int16_t, pool_width>;

/// For each lane, the first window that has its level, or -1.
SHAPEJIT_VECTORIZED LaneLevels find_levels(std::span<const std::int16_t> levels,
                                           const LaneLevels& wanted) {
  LaneLevels found;
  found.fill(-1);
  for (auto window = static_cast<std::int16_t>(levels.size() / pool_width); window-- > 0;) {
    const std::int16_t* row = &levels[window * pool_width];
#pragma omp simd
    for (std::size_t lane = 0; lane < pool_width; ++lane) {
      const std::int16_t before = found[lane];
      found[lane] = row[lane] == wanted[lane] ? window : before;
    }
  }
  return found;
}

}  // namespace

void locate_features(const Engine& engine, const Plan& plan, std::span<const double> features,
                     std::span<const double> amounts, detail::EvidenceMap& map) {
  std::vector<std::uint8_t> is_placed(plan.starts.back());
  std::vector<float> sums;
  const auto place = [&](std::size_t number, std::size_t first,
                         std::span<const std::int16_t> levels) {
    const Panel& panel = plan.parts.panels[number];
    const std::size_t start = plan.starts[number];
    const double size = level_size(panel);
    const double share = size / static_cast<double>(panel.window_count(map.series().length()));
    std::array<double, pool_width> weights{};
    LaneLevels least{};
    for (std::size_t lane = 0, j = 2 * start; lane < panel.size(); ++lane, j += 2) {
      least[lane] = static_cast<std::int16_t>((features[j] + size / 2) / size);
      if (features[j + 1] > 0) weights[lane] = amounts[j + 1] * share / features[j + 1];
    }
    const detail::Footprint footprint{panel.channels, panel.length, panel.dilation,
                                      panel.padding()};
    sums.assign(levels.size() / pool_width, 0);
    detail::weigh_windows(levels.data(), pool_width, panel.thresholds, weights, INT16_MAX, sums);
    const LaneLevels nearest = find_levels(levels, least);
    for (std::size_t lane = 0; lane < panel.size(); ++lane) {
      const double amount = amounts[2 * (start + lane)];
      if (nearest[lane] < 0 || amount == 0 || std::exchange(is_placed[start + lane], 1) != 0)
        continue;
      if (panel.channels.size() == 1) {
        sums[nearest[lane]] += static_cast<float>(amount);
      } else {
        map.add_match(footprint, first + nearest[lane], &panel.levels[lane * panel.terms()],
                      amount);
      }
    }
    map.add_windows(footprint, first, sums);
  };
  trace_panels(engine, plan, 0, plan.parts.panels.size(), map.series(), place);
}

}  // namespace shapejit::pooled
