#include "pooled/layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/round_up.hpp"
#include "pooled/panels.hpp"

namespace shapejit::pooled {
namespace {

constexpr std::size_t raw_every = 5;
constexpr std::size_t unsmoothed_every = 3;
/// A raw term costs twice as much, and a few of them tell a level and a slope.
constexpr std::size_t longest_raw = 5;
/// By the number of channels. More values would leave too coarse a grid.
constexpr std::array<std::size_t, max_panel_channels> longest_normalized{11, 9, 7};

/// 1, 2, 3, 4, 6, 8, 12, … at `place` from 0 to 1 on a logarithmic scale up to `greatest`.
std::size_t dilation_at(double place, std::size_t greatest) {
  const int octaves = std::bit_width(greatest + 1) - 1;
  const double exponent =
      place * (octaves - 1 + std::ldexp(static_cast<double>(greatest + 1), -octaves));
  const auto whole = static_cast<int>(exponent);
  const std::size_t halves = exponent - whole < 0.55 ? 2 : 3;
  // An even one has a stride.
  return std::min(greatest > 4 ? greatest / 2 * 2 : greatest, (halves << whole) / 2);
}

std::vector<std::uint32_t> draw_channels(std::size_t channels, Random& random) {
  const std::size_t count = 1 + random.below(std::min(channels, max_panel_channels));
  std::vector<std::uint32_t> chosen;
  while (chosen.size() < count) {
    const auto channel = static_cast<std::uint32_t>(random.below(channels));
    if (std::ranges::find(chosen, channel) == chosen.end()) chosen.push_back(channel);
  }
  std::ranges::sort(chosen);
  return chosen;
}

/// Windows that are less than half a dilation apart are nearly alike, but a statistic needs some.
void choose_stride(Panel& panel, std::size_t points) {
  constexpr std::size_t least_windows = 32;
  for (panel.stride = std::max<std::size_t>(panel.dilation / 2, 1); panel.stride > 1;
       --panel.stride) {
    if (panel.dilation % panel.stride == 0 && panel.window_count(points) >= least_windows) break;
  }
}

/// `place` is from 0 to 1 among the dilations, and `turn` counts the panels.
Panel lay_out(const Kind& kind, double place, std::size_t turn, std::vector<std::uint32_t> channels,
              std::size_t points) {
  const bool normalized = turn % raw_every != 0;
  const std::size_t longest =
      std::min(kind.length, normalized ? longest_normalized.at(channels.size() - 1) : longest_raw);
  const std::size_t length =
      std::clamp<std::size_t>(kind.padded ? points : divide_up(points, 2), 3, longest);
  const std::size_t greatest = std::max<std::size_t>((points - 1) / (length - 1), 1);
  Panel panel{length, dilation_at(place, greatest), normalized, std::move(channels), kind.padded};
  // Raw values are cut off at eight deviations.
  panel.steps = std::floor(normalized ? panel.finest_steps() : panel.level_limit() / 8.0);
  if (turn % unsmoothed_every != 0) panel.smoothing = panel.dilation;
  choose_stride(panel, points);
  return panel;
}

}  // namespace

std::vector<Panel> lay_out_panels(std::span<const Kind> kinds, std::size_t panel_size,
                                  std::size_t channels, std::size_t points, Random random) {
  std::vector<Panel> panels;
  for (const Kind& kind : kinds) {
    const std::size_t count = divide_up(kind.shapelets, panel_size);
    const std::size_t phase = random.below(raw_every * unsmoothed_every);
    for (std::size_t i = 0; i < count; ++i) {
      const double place = (static_cast<double>(i) + random.uniform()) / static_cast<double>(count);
      panels.push_back(lay_out(kind, place, i + phase, draw_channels(channels, random), points));
      panels.back().thresholds.resize(std::min(panel_size, kind.shapelets - i * panel_size));
    }
  }
  std::ranges::stable_sort(panels, {}, [](const Panel& p) {
    return std::tie(p.channels, p.length, p.normalized, p.dilation, p.smoothing, p.stride);
  });
  return panels;
}

std::vector<unsigned> kernel_ids_for(std::size_t length) {
  std::vector<unsigned> ids;
  for (std::size_t channels = 1; channels <= max_panel_channels; ++channels) {
    for (const std::size_t turn : {0, 1}) {
      const Panel panel =
          lay_out({length, true, 1}, 0, turn, std::vector<std::uint32_t>(channels), length);
      ids.push_back(signature_of(panel).id());
    }
  }
  return ids;
}

}  // namespace shapejit::pooled
