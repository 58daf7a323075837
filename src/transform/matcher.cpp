#include "transform/matcher.hpp"

#include <array>
#include <bit>
#include <limits>

#include "kernels/reference.hpp"

namespace shapejit::detail {
namespace {

using kernels::Family;
using kernels::Routine;

constexpr std::size_t max_listed = max_tile_windows + kernels::array_padding;

template <std::uint32_t first, std::uint32_t step>
constexpr std::array<std::uint32_t, max_listed> sequence = [] {
  std::array<std::uint32_t, max_listed> values{};
  for (std::uint32_t i = 0; i < max_listed; ++i) values[i] = first + i * step;
  return values;
}();

// Rough costs for one window, in units of one pass of a screen over a vector of shapelets. They
// decide only which kernel runs, never a result.
constexpr double refine_cost = 1.5;         ///< Of one shapelet.
constexpr double direct_vector_cost = 1.8;  ///< Of one shapelet, shared by a vector of windows.

}  // namespace

template <class Real>
Matcher<Real>::Matcher(const TransformPlan& plan, const KernelSet& kernels)
    : plan_(plan), kernels_(kernels), tile_(plan, kernels, arguments_) {}

template <class Real>
void Matcher<Real>::load(const SeriesView& series) {
  tile_.load(series);
  whole_group_ = nullptr;
  repetitive_.reset();
}

template <class Real>
template <class Feature>
void Matcher<Real>::match(std::span<const Panel> panels, Feature* row) {
  while (!panels.empty()) {
    const auto end = std::ranges::upper_bound(panels, panels[0].group, {}, &Panel::group);
    const std::span<const Panel> of_group(panels.begin(), end);
    panels = {end, panels.end()};

    first_slot_ = of_group.front().first_slot;
    const std::size_t size = of_group.back().first_slot + of_group.back().size - first_slot_;
    least_.assign(size + kernels::panel_width, std::numeric_limits<Real>::infinity());
    position_.resize(size + kernels::panel_width);
    count_.assign(size + kernels::panel_width, 0);
    kernels_.available() ? match_group(of_group) : match_by_reference(of_group);

    const auto windows =
        static_cast<double>(tile_.series().windows(plan_.groups[of_group[0].group]));
    const auto write = [&](const auto& scaled) {
      for (std::size_t i = 0; i < size; ++i) {
        Feature* features =
            row + ShapeletTransform::features_per_shapelet * plan_.order[first_slot_ + i];
        features[0] = static_cast<Feature>(least_[i]);
        features[1] = static_cast<Feature>(scaled(position_[i]));
        features[2] = static_cast<Feature>(scaled(count_[i]));
      }
    };
    plan_.parts.normalize_output ? write([&](double x) { return x / windows; })
                                 : write(std::identity());
  }
}

template <class Real>
void Matcher<Real>::match_group(std::span<const Panel> panels) {
  const Group& group = plan_.groups[panels[0].group];
  const bool approximate = plan_.approximation(group) != 0;
  if (!repetitive_) repetitive_ = repeats_.examine(tile_.series());
  const std::size_t width = lane_count<std::int16_t>();
  for (std::size_t first = 0; first < tile_.series().windows(group);) {
    const std::size_t count = enter_tile(group, first);
    if (*repetitive_ && !approximate) list(repeats_.distinct_windows(group, first, count));
    for (const Panel& panel : panels) {
      for (std::size_t lane = 0; lane < panel.size; lane += width) {
        const Lanes lanes{panel, lane, std::min(width, panel.size - lane)};
        if (!approximate) {
          settle(lanes);
          continue;
        }
        tile_.template make_cells<std::int16_t>(panel);
        aim_at(lanes);
        estimate<std::int16_t>(panel, lane);
        arguments_.scale = 2 / static_cast<float>(plan_.approximation(group));
        kernels_.get(group, Family::screen16)(Routine::tally, arguments_);
        work_.screened16 += count * lanes.count;
      }
    }
    first += count;
  }
}

template <class Real>
void Matcher<Real>::settle(const Lanes& lanes) {
  const auto direct_cost = [&](const Lanes& some) {
    return direct_vector_cost * static_cast<double>(some.count * arguments_.windows) /
           static_cast<double>(lane_count<Real>());
  };
  if constexpr (std::is_same_v<Real, float>) {
    if (!screen<std::int16_t>(lanes, direct_cost(lanes))) scan(lanes);
  } else {
    const std::size_t width = lane_count<std::int32_t>();
    const std::size_t passes = (lanes.count + width - 1) / width;
    if (screen<std::int16_t>(lanes, static_cast<double>(passes * arguments_.listed_count))) return;
    for (std::size_t lane = 0; lane < lanes.count; lane += width) {
      const Lanes half{lanes.panel, lanes.first + lane, std::min(width, lanes.count - lane)};
      if (!screen<std::int32_t>(half, direct_cost(half))) scan(half);
    }
  }
}

template <class Real>
template <class Level>
bool Matcher<Real>::screen(const Lanes& lanes, double fallback_cost) {
  if (!tile_.template make_cells<Level>(lanes.panel)) return false;
  aim_at(lanes);
  estimate<Level>(lanes.panel, lanes.first);

  // Any way of settling a shapelet costs about two exact distances.
  arguments_.budget = static_cast<std::int64_t>(2 * lanes.count + fallback_cost / refine_cost);
  arguments_.margin =
      2 * static_cast<std::int64_t>(plan_.screen<Level>().grids[group_->length_index].error) + 1;
  const bool merged = arguments_.listed_count != arguments_.windows;
  arguments_.doubt_count = kernels_.get(*group_, screen_family<Level>)(
      merged ? Routine::sift_weighted : Routine::sift, arguments_);
  if (arguments_.doubt_count < 0) return false;

  arguments_.lane_bits = std::countr_zero(lane_count<Level>());
  kernels_.get(*group_, Family::refine)(
      group_->normalized ? Routine::refine_normalized : Routine::refine_raw, arguments_);
  (sizeof(Level) == 2 ? work_.screened16 : work_.screened32) +=
      arguments_.listed_count * lanes.count;
  work_.repeated += (arguments_.windows - arguments_.listed_count) * lanes.count;
  return true;
}

template <class Real>
template <class Level>
void Matcher<Real>::estimate(const Panel& panel, std::size_t first_lane) {
  arguments_.panel = plan_.screen<Level>().panels.data() + panel.first_level + first_lane;
  kernels_.get(*group_, screen_family<Level>)(
      group_->normalized ? Routine::estimate_normalized : Routine::estimate_raw, arguments_);
}

template <class Real>
void Matcher<Real>::scan(const Lanes& lanes) {
  tile_.make_values(lanes.panel);
  for (std::size_t lane = lanes.first; lane < lanes.first + lanes.count; ++lane) {
    aim_at({lanes.panel, lane, 1});
    kernels_.get(*group_, Family::direct)(Routine::scan, arguments_);
  }
  work_.direct += arguments_.windows * lanes.count;
}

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
    if (scale == 0) {
      tile_.make_values(panel);
      set_shapelets(panel, lane);
      arguments_.distances = distances.data() + first;
      kernels_.get(group, Family::direct)(Routine::profile, arguments_);
    } else {
      const std::size_t width = lane_count<std::int16_t>();
      tile_.template make_cells<std::int16_t>(panel);
      set_shapelets(panel, lane);
      estimate<std::int16_t>(panel, lane / width * width);
      const auto* levels =
          static_cast<const std::int16_t*>(arguments_.estimates) + width + lane % width;
      for (std::size_t p = 0; p < count; ++p) {
        distances[first + p] = static_cast<Real>(levels[p * width] - INT16_MIN) * (2 / scale);
      }
    }
    first += count;
  }
  return distances;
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

template <class Real>
std::size_t Matcher<Real>::enter_tile(const Group& group, std::size_t first) {
  group_ = &group;
  whole_group_ = nullptr;
  const std::size_t count = tile_.move_to(group, first);
  list({sequence<0, 1>.data(), sequence<kernels::unit_weight, 0>.data(), count});
  const std::size_t padded = count + kernels::array_padding;
  arguments_.estimates = estimates_.reserve(padded * kernels_.vector_bits() / 8);
  arguments_.doubts = doubts_.reserve(padded);
  arguments_.doubt_words = doubt_words_.reserve(padded);
  return count;
}

template <class Real>
void Matcher<Real>::list(const WindowList& windows) {
  arguments_.listed = windows.listed;
  arguments_.weights = windows.weights;
  arguments_.listed_count = static_cast<std::int64_t>(windows.count);
}

template <class Real>
void Matcher<Real>::set_shapelets(const Panel& panel, std::size_t lane) {
  arguments_.channels = panel.channels.data();
  arguments_.channel_count = static_cast<std::int64_t>(panel.channels.size());
  arguments_.shapelets =
      plan_.exact<Real>().values.data() + panel.first_real + lane * panel.reals_each;
}

template <class Real>
void Matcher<Real>::aim_at(const Lanes& lanes) {
  set_shapelets(lanes.panel, lanes.first);
  const std::size_t slot = lanes.panel.first_slot + lanes.first;
  arguments_.active_lanes = static_cast<std::int64_t>(lanes.count);
  arguments_.thresholds = plan_.exact<Real>().thresholds.data() + slot;
  arguments_.least = least_.data() + (slot - first_slot_);
  arguments_.position = position_.data() + (slot - first_slot_);
  arguments_.count = count_.data() + (slot - first_slot_);
}

template class Matcher<float>;
template class Matcher<double>;
template void Matcher<float>::match(std::span<const Panel>, float*);
template void Matcher<float>::match(std::span<const Panel>, double*);
template void Matcher<double>::match(std::span<const Panel>, float*);
template void Matcher<double>::match(std::span<const Panel>, double*);

}  // namespace shapejit::detail
