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
    const double* const own = &features[2 * start];
    const double* const parts = &amounts[2 * start];
    // On one channel, the windows under the threshold also share what the best of them earned.
    const double pooled = panel.channels.size() == 1 ? 1 : 0;
    std::array<double, pool_width> weights{};
    for (std::size_t lane = 0; lane < panel.size(); ++lane) {
      const double weight =
          (parts[2 * lane + 1] + pooled * parts[2 * lane]) * share / own[2 * lane + 1];
      weights[lane] = own[2 * lane + 1] > 0 ? weight : 0;
    }
    const detail::Footprint footprint{panel.channels, panel.length, panel.dilation,
                                      panel.padding()};
    sums.assign(levels.size() / pool_width, 0);
    detail::weigh_windows(levels.data(), pool_width, panel.thresholds, weights, INT16_MAX, sums);
    // Each window shares its amount with those around it that were left out.
    const std::size_t stride = panel.stride;
    sums.resize(sums.size() * stride);
    for (std::size_t i = sums.size() / stride; stride > 1 && i-- > 0;)
      std::fill_n(&sums[i * stride], stride, sums[i] / static_cast<float>(stride));
    map.add_windows({panel.channels, panel.length, panel.dilation, panel.padding() + stride / 2},
                    first * stride, sums);
    if (panel.channels.size() == 1) return;
    LaneLevels least{};
    for (std::size_t lane = 0; lane < panel.size(); ++lane)
      least[lane] = static_cast<std::int16_t>((own[2 * lane] + size / 2) / size);
    const LaneLevels nearest = find_levels(levels, least);
    for (std::size_t lane = 0; lane < panel.size(); ++lane) {
      if (nearest[lane] >= 0 && parts[2 * lane] != 0 &&
          std::exchange(is_placed[start + lane], 1) == 0)
        map.add_match(footprint, (first + nearest[lane]) * stride,
                      &panel.levels[lane * panel.terms()], parts[2 * lane]);
    }
  };
  trace_panels(engine, plan, 0, plan.parts.panels.size(), map.series(), place);
}

}  // namespace shapejit::pooled
