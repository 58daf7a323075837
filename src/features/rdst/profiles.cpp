// The parts of a matcher that look at every distance.
#include "block/evidence.hpp"
#include "kernels/reference.hpp"
#include "rdst/matcher.hpp"

namespace shapejit::detail {

using kernels::Family;
using kernels::Layout;
namespace routines = kernels::routines;

template <class Real>
std::span<Real> Matcher<Real>::profile(const Panel& panel, std::size_t slot) {
  const Group& group = plan_.groups[panel.group];
  const std::size_t windows = tile_.series().windows(group);
  const std::span<Real> distances(distances_.reserve(windows + kernels::array_padding), windows);
  if (!kernels_.available()) {
    profile_by_reference(panel, slot, distances);
    return distances;
  }
  const std::size_t lane = slot - panel.first_slot;
  const auto scale = static_cast<Real>(plan_.approximation(group));
  for (std::size_t first = 0; first < windows;) {
    const std::size_t count = whole_group_ == &group ? windows : enter_tile(group, first);
    if (count == windows) whole_group_ = &group;
    enter_run(panel);
    if (scale == 0) {
      tile_.make_values(panel);
      kernels::Distances result{distances.data() + first};
      kernels_.get(group, Family::direct)(routines::profile, tile_.terms, tile_.windows,
                                          tile_.values, shapelets_, in_run({panel, lane, 1}),
                                          result);
    } else {
      const std::size_t width = costs().template width<std::int16_t>(Layout::narrow);
      tile_.template make_cells<std::int16_t>(panel);
      estimate<std::int16_t>({panel, lane / width * width, width, Layout::narrow}, listed_);
      const auto* levels =
          static_cast<const std::int16_t*>(estimates_.first) + kernels::panel_width + lane % width;
      for (std::size_t p = 0; p < count; ++p) {
        distances[first + p] = static_cast<Real>(levels[p * width] - INT16_MIN) * (2 / scale);
      }
    }
    first += count;
  }
  return distances;
}

template <class Real>
void Matcher<Real>::weigh(std::span<const Panel> run, std::span<const double> weights,
                          std::span<float> sums) {
  const Group& group = plan_.groups[run[0].group];
  const auto& screen = plan_.screen<std::int16_t>();
  const double error =
      plan_.approximation(group) == 0 ? screen.grids[group.length_index].error + 1 : 0;
  std::vector<const Panel*> unscreened;
  for (std::size_t first = 0, count = 0; first < sums.size(); first += count) {
    count = enter_tile(group, first);
    enter_run(run[0]);
    for (const Panel& panel : run) {
      if (!kernels_.available() || !tile_.template make_cells<std::int16_t>(panel)) {
        if (first == 0) unscreened.push_back(&panel);
        continue;
      }
      for_each_piece<std::int16_t>({panel, 0, panel.size}, [&](const Lanes& lanes) {
        estimate<std::int16_t>(lanes, listed_);
        std::array<std::int16_t, kernels::panel_width> bounds{};
        for (std::size_t i = 0; i < lanes.count; ++i)
          bounds[i] = static_cast<std::int16_t>(std::min<double>(
              INT16_MAX,
              error + screen.panels[panel.first_level + kernels::close_row * panel.width() +
                                    lanes.first + i]));
        weigh_windows(static_cast<const std::int16_t*>(estimates_.first) + kernels::panel_width,
                      costs().template width<std::int16_t>(lanes.layout), bounds,
                      weights.subspan(in_run(lanes).first, lanes.count), 1,
                      sums.subspan(first, count));
      });
    }
  }
  for (const Panel* panel : unscreened) {
    for (std::size_t slot = panel->first_slot; slot < panel->first_slot + panel->size; ++slot) {
      const auto weight = static_cast<float>(weights[slot - run[0].first_slot]);
      if (weight == 0) continue;
      for (std::size_t p = 0; const Real distance : profile(*panel, slot))
        sums[p++] += distance < plan_.exact<Real>().thresholds[slot] ? weight : 0;
    }
  }
}

template <class Real>
void Matcher<Real>::match_by_reference(std::span<const Panel> panels) {
  for (const Panel& panel : panels) {
    for (std::size_t slot = panel.first_slot; slot < panel.first_slot + panel.size; ++slot) {
      const std::span<const Real> distances = profile(panel, slot);
      const Real threshold = plan_.exact<Real>().thresholds[slot];
      const auto nearest = std::ranges::min_element(distances);
      least_[slot - first_slot_] = *nearest;
      position_[slot - first_slot_] = static_cast<std::uint32_t>(nearest - distances.begin());
      count_[slot - first_slot_] =
          std::ranges::count_if(distances, [&](Real d) { return d < threshold; });
    }
  }
}

template <class Real>
void Matcher<Real>::profile_by_reference(const Panel& panel, std::size_t slot,
                                         std::span<Real> distances) const {
  const Group& group = plan_.groups[panel.group];
  const kernels::reference::Shapelet<Real> shapelet{plan_.in_slot(slot).values, panel.channels,
                                                    group.dilation, group.normalized,
                                                    static_cast<Real>(plan_.approximation(group))};
  const LoadedSeries<Real>& series = tile_.series();
  for (std::size_t p = 0; p < distances.size(); ++p) {
    distances[p] = kernels::reference::distance<Real>(
        shapelet, series.channel(0) + p, series.stride(), plan_.exact<Real>().flat_limits);
  }
}

template std::span<float> Matcher<float>::profile(const Panel&, std::size_t);
template void Matcher<float>::weigh(std::span<const Panel>, std::span<const double>,
                                    std::span<float>);
template void Matcher<float>::match_by_reference(std::span<const Panel>);
template std::span<double> Matcher<double>::profile(const Panel&, std::size_t);
template void Matcher<double>::weigh(std::span<const Panel>, std::span<const double>,
                                     std::span<float>);
template void Matcher<double>::match_by_reference(std::span<const Panel>);

}  // namespace shapejit::detail
