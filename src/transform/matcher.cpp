#include "transform/matcher.hpp"

#include <array>
#include <limits>

#include "kernels/reference.hpp"

namespace shapejit::detail {
namespace {

using kernels::Family;
using kernels::Layout;
using kernels::Routine;

constexpr std::size_t max_listed = max_tile_windows + kernels::array_padding;

template <std::uint32_t first, std::uint32_t step>
constexpr std::array<std::uint32_t, max_listed> sequence = [] {
  std::array<std::uint32_t, max_listed> values{};
  for (std::uint32_t i = 0; i < max_listed; ++i) values[i] = first + i * step;
  return values;
}();

/// Doubts are collected until there are this many, so that refining runs in a long loop.
constexpr std::int64_t doubt_batch = 256;
constexpr std::int64_t max_budget = 4096;
/// A doubt has room for the index of a shapelet in a run of this many.
constexpr std::size_t max_run = 1 << (30 - kernels::doubt_window_bits);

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
    const auto write = [&, order = &plan_.order[first_slot_], least = least_.data(),
                        position = position_.data(), count = count_.data()](const auto& scaled) {
      for (std::size_t i = 0; i < size; ++i) {
        Feature* features = row + ShapeletTransform::features_per_shapelet * order[i];
        features[0] = static_cast<Feature>(least[i]);
        features[1] = static_cast<Feature>(scaled(position[i]));
        features[2] = static_cast<Feature>(scaled(count[i]));
      }
    };
    plan_.parts.normalize_output ? write([&](double x) { return x / windows; })
                                 : write(std::identity());
  }
}

template <class Real>
void Matcher<Real>::match_group(std::span<const Panel> panels) {
  const Group& group = plan_.groups[panels[0].group];
  if (!repetitive_) repetitive_ = repeats_.examine(tile_.series());
  for (std::size_t first = 0; first < tile_.series().windows(group);) {
    const std::size_t count = enter_tile(group, first);
    if (*repetitive_ && plan_.approximation(group) == 0) {
      list(repeats_.distinct_windows(group, first, count));
    }
    for (auto run = panels.begin(); run != panels.end();) {
      const auto end = std::find_if(run, panels.end(), [&](const Panel& panel) {
        return panel.channels.data() != run->channels.data() ||
               panel.first_slot - run->first_slot >= max_run;
      });
      match_run({run, end});
      run = end;
    }
    first += count;
  }
}

template <class Real>
void Matcher<Real>::match_run(std::span<const Panel> panels) {
  const bool exact = plan_.approximation(*group_) == 0;
  enter_run(panels[0]);
  arguments_.laid_out = nullptr;
  expected_doubts_ = panels.back().first_slot + panels.back().size - run_->first_slot;
  arguments_.thresholds = plan_.exact<Real>().thresholds.data() + run_->first_slot;
  arguments_.least = least_.data() + (run_->first_slot - first_slot_);
  arguments_.position = position_.data() + (run_->first_slot - first_slot_);
  arguments_.count = count_.data() + (run_->first_slot - first_slot_);
  for (const Panel& panel : panels) {
    for_each_piece<std::int16_t>({panel, 0, panel.size}, [&](const Lanes& lanes) {
      exact ? settle(lanes) : approximate(lanes);
    });
  }
  refine();
}

template <class Real>
template <class Level, class Action>
void Matcher<Real>::for_each_piece(const Lanes& lanes, const Action& action) {
  for (std::size_t done = 0; done < lanes.count;) {
    const std::size_t rest = lanes.count - done;
    const Layout layout =
        lanes.panel.is_narrow() ? Layout::narrow : costs().template best_layout<Level>(rest);
    const std::size_t count = std::min(rest, costs().template width<Level>(layout));
    action(Lanes{lanes.panel, lanes.first + done, count, layout});
    done += count;
  }
}

template <class Real>
void Matcher<Real>::approximate(const Lanes& lanes) {
  tile_.template make_cells<std::int16_t>(lanes.panel);
  estimate<std::int16_t>(lanes);
  arguments_.scale = 2 / static_cast<float>(plan_.approximation(*group_));
  kernels_.get(*group_, Family::screen16)(Routine::tally, arguments_, lanes.layout);
  work_.screened16 += arguments_.windows * lanes.count;
}

template <class Real>
void Matcher<Real>::settle(const Lanes& lanes) {
  // A narrow panel has no other layout, and this one cannot leave windows out.
  if (lanes.layout == Layout::narrow && costs().has_merged_windows()) return scan(lanes);
  constexpr bool has_fine_screen = std::is_same_v<Real, double>;
  if (coarse_pause_ > 0) {
    coarse_pause_ -= std::min(coarse_pause_, lanes.count);
  } else if (screen<std::int16_t>(lanes, has_fine_screen
                                             ? costs().template screen<std::int32_t>(lanes.count)
                                             : costs().template direct<Real>(lanes.count))) {
    return;
  }
  if constexpr (!has_fine_screen) return scan(lanes);
  for_each_piece<std::int32_t>(lanes, [&](const Lanes& piece) {
    if (!screen<std::int32_t>(piece, costs().template direct<Real>(piece.count))) scan(piece);
  });
}

template <class Real>
template <class Level>
bool Matcher<Real>::screen(const Lanes& lanes, std::size_t fallback_cost) {
  if (!tile_.template make_cells<Level>(lanes.panel)) return false;
  estimate<Level>(lanes);

  // Any way of settling a shapelet costs about two exact distances.
  arguments_.budget =
      std::min(static_cast<std::int64_t>(2 * lanes.count + fallback_cost / Costs::exact_distance),
               max_budget);
  arguments_.margin =
      2 * static_cast<std::int64_t>(plan_.screen<Level>().grids[group_->length_index].error) + 1;
  const std::int64_t doubts = kernels_.get(*group_, screen_family<Level>)(
      costs().has_merged_windows() ? Routine::sift_weighted : Routine::sift, arguments_,
      lanes.layout);
  if (doubts < 0) {
    // The group's other shapelets meet the same windows, so they are likely to fail too.
    if (sizeof(Level) == 2) coarse_pause_ = 3 * lanes.count;
    return false;
  }
  arguments_.doubt_count += doubts;
  if (arguments_.doubt_count >= doubt_batch) refine();
  (sizeof(Level) == 2 ? work_.screened16 : work_.screened32) +=
      arguments_.listed_count * lanes.count;
  work_.repeated += (arguments_.windows - arguments_.listed_count) * lanes.count;
  return true;
}

template <class Real>
template <class Level>
void Matcher<Real>::estimate(const Lanes& lanes) {
  aim_at(lanes);
  arguments_.panel = plan_.screen<Level>().panels.data() + lanes.panel.first_level + lanes.first;
  arguments_.panel_stride = static_cast<std::int64_t>(lanes.panel.width());
  kernels_.get(*group_, screen_family<Level>)(
      group_->normalized ? Routine::estimate_normalized : Routine::estimate_raw, arguments_,
      lanes.layout);
  work_.by_layout.at(static_cast<std::size_t>(lanes.layout)) +=
      arguments_.listed_count * lanes.count;
}

template <class Real>
void Matcher<Real>::refine() {
  if (arguments_.doubt_count == 0) return;
  arguments_.distances = distances_.reserve(doubt_batch + max_budget);
  const kernels::Kernel& kernel = kernels_.get(*group_, Family::refine);
  expected_doubts_ += arguments_.doubt_count;
  if (arguments_.laid_out == nullptr &&
      costs().laying_out_pays(expected_doubts_, run_->reals_each * sizeof(Real))) {
    arguments_.laid_out = laid_out_.reserve(arguments_.listed_count * run_->reals_each);
    kernel(group_->normalized ? Routine::lay_out_normalized : Routine::lay_out_raw, arguments_);
  }
  if (arguments_.laid_out != nullptr) {
    kernel(Routine::refine_laid_out, arguments_);
    work_.laid_out += arguments_.doubt_count;
  } else {
    kernel(group_->normalized ? Routine::refine_normalized : Routine::refine_raw, arguments_);
  }
  arguments_.doubt_count = 0;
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
    enter_run(panel);
    if (scale == 0) {
      tile_.make_values(panel);
      aim_at({panel, lane, 1});
      arguments_.distances = distances.data() + first;
      kernels_.get(group, Family::direct)(Routine::profile, arguments_);
    } else {
      const std::size_t width = costs().template width<std::int16_t>(Layout::narrow);
      tile_.template make_cells<std::int16_t>(panel);
      estimate<std::int16_t>({panel, lane / width * width, width, Layout::narrow});
      const auto* levels = static_cast<const std::int16_t*>(arguments_.estimates) +
                           kernels::panel_width + lane % width;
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
  coarse_pause_ = 0;
  const std::size_t count = tile_.move_to(group, first);
  list({sequence<0, 1>.data(), sequence<kernels::unit_weight, 0>.data(), count});
  const std::size_t padded = count + kernels::array_padding;
  arguments_.estimates = estimates_.reserve(padded * kernels::panel_width * sizeof(std::int32_t));
  arguments_.words = words_.reserve(2 * padded);
  arguments_.doubts = doubts_.reserve(doubt_batch + max_budget);
  return count;
}

template <class Real>
void Matcher<Real>::list(const WindowList& windows) {
  arguments_.listed = windows.listed;
  arguments_.weights = windows.weights;
  arguments_.listed_count = static_cast<std::int64_t>(windows.count);
}

template <class Real>
void Matcher<Real>::enter_run(const Panel& first) {
  run_ = &first;
  arguments_.channels = first.channels.data();
  arguments_.channel_count = static_cast<std::int64_t>(first.channels.size());
  arguments_.shapelets = plan_.exact<Real>().values.data() + first.first_real;
}

template <class Real>
void Matcher<Real>::aim_at(const Lanes& lanes) {
  arguments_.first_shapelet =
      static_cast<std::int64_t>(lanes.panel.first_slot + lanes.first - run_->first_slot);
  arguments_.active_lanes = static_cast<std::int64_t>(lanes.count);
}

template class Matcher<float>;
template class Matcher<double>;
template void Matcher<float>::match(std::span<const Panel>, float*);
template void Matcher<float>::match(std::span<const Panel>, double*);
template void Matcher<double>::match(std::span<const Panel>, float*);
template void Matcher<double>::match(std::span<const Panel>, double*);

}  // namespace shapejit::detail
