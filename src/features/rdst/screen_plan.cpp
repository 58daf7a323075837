// Chooses the screens' grids, and packs shapelets and thresholds on them. See kernels/grid.hpp.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "base/rounding.hpp"
#include "kernels/abi.hpp"
#include "kernels/grid.hpp"
#include "rdst/plan.hpp"

namespace shapejit::detail {
namespace {

using kernels::Grid;

/// How far a series may exceed the range of the raw shapelets, as a share of that range. A series
/// that goes further is left to the next screen, whose finer grid has room to spare.
template <class Level>
constexpr double raw_headroom = sizeof(Level) == 2 ? 0.125 : 64;

/// What the grids of one length must cover.
struct Extent {
  std::size_t channels = 0;  ///< The most that one shapelet has.
  std::vector<double> lows;  ///< Of the raw shapelets, for each channel; empty if there are none.
  std::vector<double> highs;
};

std::vector<Extent> extents_of(const TransformPlan& plan) {
  std::vector<Extent> extents(plan.lengths.size());
  for (const Panel& panel : plan.panels) {
    const Group& group = plan.groups[panel.group];
    Extent& extent = extents[group.length_index];
    extent.channels = std::max(extent.channels, panel.channels.size());
    if (group.normalized) continue;
    extent.lows.resize(plan.parts.flat_limits.size(), INFINITY);
    extent.highs.resize(plan.parts.flat_limits.size(), -INFINITY);
    for (std::size_t slot = panel.first_slot; slot < panel.first_slot + panel.size; ++slot) {
      const double* value = plan.in_slot(slot).values.data();
      for (const std::uint32_t channel : panel.channels) {
        for (std::size_t j = 0; j < group.length; ++j, ++value) {
          const double x = plan.single() ? static_cast<float>(*value) : *value;
          extent.lows[channel] = std::min(extent.lows[channel], x);
          extent.highs[channel] = std::max(extent.highs[channel], x);
        }
      }
    }
  }
  return extents;
}

template <class Level>
void choose_raw_grid(GridPlan& grid, std::size_t length, const Extent& extent) {
  double total_range = 0;
  double used = 0;
  for (std::size_t c = 0; c < extent.lows.size(); ++c) {
    if (extent.lows[c] > extent.highs[c]) continue;
    total_range += extent.highs[c] - extent.lows[c];
    ++used;
  }
  if (total_range < 1e-200) return;

  grid.lows = extent.lows;
  grid.highs = extent.highs;
  std::vector<double> gaps;  // The furthest that a window's value can be from a shapelet's.
  double furthest = 0;       // From a channel's center.
  for (std::size_t c = 0; c < extent.lows.size(); ++c) {
    if (extent.lows[c] > extent.highs[c]) continue;
    grid.lows[c] -= raw_headroom<Level> * total_range / used;
    grid.highs[c] += raw_headroom<Level> * total_range / used;
    gaps.push_back(std::max(grid.highs[c] - extent.lows[c], extent.highs[c] - grid.lows[c]));
    furthest = std::max({furthest, grid.highs[c] - grid.center(c), grid.center(c) - grid.lows[c]});
  }
  std::ranges::sort(gaps, std::greater());
  gaps.resize(std::min(gaps.size(), extent.channels));
  const double half_distance =
      static_cast<double>(length) * std::accumulate(gaps.begin(), gaps.end(), 0.0) / 2;
  grid.raw_scale =
      std::min(Grid<Level>::span / half_distance, Grid<Level>::greatest_value(length) / furthest) /
      Grid<Level>::slack;
}

template <class Real, class Level>
GridPlan choose_grid(std::size_t length, const Extent& extent) {
  GridPlan grid;
  grid.error = Grid<Level>::template error<Real>(length, extent.channels);
  if (!Grid<Level>::has_room_for(grid.error)) return grid;
  grid.normalized_scale = Grid<Level>::normalized_scale(length, extent.channels);
  choose_raw_grid<Level>(grid, length, extent);
  return grid;
}

template <class Level>
Level& level_at(Screen<Level>& screen, const Panel& panel, std::size_t row, std::size_t lane) {
  return screen.panels[panel.first_level + row * panel.width() + lane];
}

template <class Real, class Level>
void pack_panel(const TransformPlan& plan, const Panel& panel, Screen<Level>& screen) {
  const Group& group = plan.groups[panel.group];
  const GridPlan& grid = screen.grids[group.length_index];
  const double scale = grid.scale(group.normalized);
  if (scale == 0) return;
  for (std::size_t lane = 0; lane < panel.size; ++lane) {
    const double* value = plan.in_slot(panel.first_slot + lane).values.data();
    std::size_t row = kernels::first_term_row;
    std::int64_t level_sum = 0;
    double real_sum = 0;
    for (const std::uint32_t channel : panel.channels) {
      for (std::size_t j = 0; j < group.length; ++j) {
        const auto x = static_cast<Real>(*value++);
        const std::int64_t level = nearest_level(
            group.normalized ? x * static_cast<Real>(scale) : (x - grid.center(channel)) * scale);
        level_at(screen, panel, row++, lane) = static_cast<Level>(level);
        level_sum += level;
        real_sum += x;
      }
    }
    const std::int64_t headroom = nearest_level(grid.error) + 1;
    const std::int64_t origin = plan.approximation(group) != 0 ? -level_sum
                                : group.normalized ? headroom - nearest_level(real_sum * scale / 2)
                                                   : headroom - (level_sum >> 1);
    level_at(screen, panel, kernels::origin_row, lane) =
        static_cast<Level>(origin + nearest_level(Grid<Level>::lowest));
  }
}

/// The least whole number of `unit`s that is not below the threshold, in float arithmetic.
double units_to_reach(float threshold, float unit) {
  float units = std::clamp(std::floor(threshold / unit) - 2, 0.0F, 65'535.0F);
  while (units < 65'535 && units * unit < threshold) ++units;
  return units;
}

template <class Real, class Level>
void pack_bounds(const TransformPlan& plan, const Panel& panel, Screen<Level>& screen) {
  const Group& group = plan.groups[panel.group];
  const GridPlan& grid = screen.grids[group.length_index];
  const auto store = [&](std::size_t row, std::size_t lane, double above_lowest) {
    level_at(screen, panel, row, lane) = static_cast<Level>(
        std::clamp(Grid<Level>::lowest + above_lowest, Grid<Level>::lowest, Grid<Level>::highest));
  };
  for (std::size_t lane = 0; lane < panel.size; ++lane) {
    const Real threshold = plan.exact<Real>().thresholds[panel.first_slot + lane];
    double close_end = 0;
    double far_start = 0;
    if (const auto scale = static_cast<float>(plan.approximation(group)); scale != 0) {
      close_end = units_to_reach(static_cast<float>(threshold), 2 / scale);
    } else if (threshold > 0) {
      // Estimates start error + 1 above the lowest level, and may be off by the error either way.
      close_end = std::floor(threshold * grid.scale(group.normalized) / 2);
      far_start = close_end + 2 * grid.error + 3;
    }
    store(kernels::close_row, lane, close_end);
    store(kernels::far_row, lane, far_start);
  }
}

template <class Real, class Level>
void pack_screen(const Stage& stage, TransformPlan& plan, const std::vector<Extent>& extents,
                 std::size_t levels) {
  auto& screen = std::get<Screen<Level>>(plan.screens);
  for (std::size_t i = 0; i < extents.size(); ++i) {
    GridPlan& grid =
        screen.grids.emplace_back(choose_grid<Real, Level>(plan.lengths[i], extents[i]));
    const auto stored = plan.parts.grid_scales.find(plan.lengths[i]);
    if (plan.parts.precision != Precision::int16 || stored == plan.parts.grid_scales.end())
      continue;
    const double scale = stored->second;
    if (scale != std::floor(scale) || scale < 0 || scale > grid.normalized_scale) {
      reject(
          "the grid for the length {} has {} steps to the unit; it must have a whole number from 0 "
          "to {}",
          stored->first, scale, grid.normalized_scale);
    }
    grid.normalized_scale = scale;
  }
  screen.panels.resize(levels + kernels::array_padding);
  stage.for_each(plan.panels.size(), [&](std::size_t i, unsigned) {
    if (!plan.panels[i].screened) return;
    pack_panel<Real>(plan, plan.panels[i], screen);
    pack_bounds<Real>(plan, plan.panels[i], screen);
  });
}

}  // namespace

bool is_z_normalized(const Shapelet& shapelet) {
  const std::size_t length = shapelet.length();
  const auto l = static_cast<double>(length);
  for (std::size_t first = 0; first < shapelet.values.size(); first += length) {
    double sum = 0;
    double squares = 0;
    for (const double value : std::span(shapelet.values).subspan(first, length)) {
      sum += value;
      squares += value * value;
    }
    // Together these stay within Grid::slack.
    if (squares > 1.002 * l || std::abs(sum) > 0.001 * l) return false;
  }
  return true;
}

void pack_screens(const Stage& stage, TransformPlan& plan) {
  stage.for_each(plan.panels.size(), [&](std::size_t i, unsigned) {
    Panel& panel = plan.panels[i];
    const Group& group = plan.groups[panel.group];
    panel.screened = true;
    for (std::size_t lane = 0; lane < panel.size && group.normalized && panel.screened; ++lane) {
      panel.screened = is_z_normalized(plan.in_slot(panel.first_slot + lane));
    }
  });
  std::size_t levels = 0;
  for (Panel& panel : plan.panels) {
    if (!panel.screened) continue;
    // Full rows start on a multiple of their width, so that no load of them straddles cache lines.
    panel.first_level = round_up(levels, panel.width());
    levels = panel.first_level +
             (kernels::first_term_row + panel.channels.size() * plan.groups[panel.group].length) *
                 panel.width();
  }
  const std::vector<Extent> extents = extents_of(plan);
  if (plan.single()) {
    // A 32-bit screen would have no more lanes than the direct kernel has in float32.
    pack_screen<float, std::int16_t>(stage, plan, extents, levels);
  } else {
    pack_screen<double, std::int16_t>(stage, plan, extents, levels);
    pack_screen<double, std::int32_t>(stage, plan, extents, levels);
  }
}

}  // namespace shapejit::detail
