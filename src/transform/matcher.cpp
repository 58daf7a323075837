#include "transform/matcher.hpp"
#include "transform/evidence.hpp"

#include <limits>
#include <numeric>

#include "kernels/reference.hpp"

namespace shapejit::detail {
namespace {

using kernels::Family;
using kernels::Layout;
namespace routines = kernels::routines;

/// Doubts are collected until there are this many, so that refining runs in a long loop.
constexpr std::int64_t doubt_batch = 256;
constexpr std::int64_t max_budget = 4096;
/// A doubt has room for the index of a shapelet in a run of this many.
constexpr std::size_t max_run = 1 << (30 - kernels::doubt_window_bits);

}  // namespace

template <class Real>
Matcher<Real>::Matcher(const TransformPlan& plan, const KernelSet& kernels)
    : plan_(plan), kernels_(kernels), tile_(plan, kernels) {}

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
      listed_ = repeats_.distinct_windows(group, first, count);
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
  laid_out_ = {};
  expected_doubts_ = panels.back().first_slot + panels.back().size - run_->first_slot;
  const std::size_t first = run_->first_slot - first_slot_;
  results_ = {&least_[first], &position_[first], &count_[first], results_.first_position};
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
  panel_.unit = 2 / static_cast<float>(plan_.approximation(*group_));
  kernels_.get(*group_, Family::screen16)(routines::tally, lanes.layout, tile_.terms, listed_,
                                          panel_, in_run(lanes), estimates_, results_);
  work_.screened16 += tile_.windows.count * lanes.count;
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
  doubts_.budget =
      std::min(static_cast<std::int64_t>(2 * lanes.count + fallback_cost / Costs::exact_distance),
               max_budget);
  panel_.margin =
      2 * static_cast<std::int64_t>(plan_.screen<Level>().grids[group_->length_index].error) + 1;
  const std::int64_t doubts = kernels_.get(*group_, screen_family<Level>)(
      costs().has_merged_windows() ? routines::sift_weighted : routines::sift, lanes.layout,
      tile_.terms, listed_, panel_, in_run(lanes), estimates_, results_, doubts_);
  if (doubts < 0) {
    // The group's other shapelets meet the same windows, so they are likely to fail too.
    if (sizeof(Level) == 2) coarse_pause_ = 3 * lanes.count;
    return false;
  }
  doubts_.count += doubts;
  if (doubts_.count >= doubt_batch) refine();
  (sizeof(Level) == 2 ? work_.screened16 : work_.screened32) += listed_.count * lanes.count;
  work_.repeated += (tile_.windows.count - listed_.count) * lanes.count;
  return true;
}

template <class Real>
template <class Level>
void Matcher<Real>::estimate(const Lanes& lanes) {
  panel_.levels = plan_.screen<Level>().panels.data() + lanes.panel.first_level + lanes.first;
  panel_.stride = static_cast<std::int64_t>(lanes.panel.width());
  kernels_.get(*group_, screen_family<Level>)(
      group_->normalized ? routines::estimate_normalized : routines::estimate_raw, lanes.layout,
      tile_.terms, tile_.windows, tile_.cells, listed_, panel_, estimates_);
  work_.by_layout.at(static_cast<std::size_t>(lanes.layout)) += listed_.count * lanes.count;
}

template <class Real>
void Matcher<Real>::refine() {
  if (doubts_.count == 0) return;
  kernels::Distances distances{distances_.reserve(doubt_batch + max_budget)};
  const kernels::Kernel& kernel = kernels_.get(*group_, Family::refine);
  expected_doubts_ += doubts_.count;
  if (laid_out_.first == nullptr &&
      costs().laying_out_pays(expected_doubts_, run_->reals_each * sizeof(Real))) {
    laid_out_.first = laid_out_buffer_.reserve(listed_.count * run_->reals_each);
    kernel(group_->normalized ? routines::lay_out_normalized : routines::lay_out_raw, tile_.terms,
           tile_.windows, tile_.rows, tile_.moments, listed_, laid_out_);
  }
  if (laid_out_.first != nullptr) {
    kernel(routines::refine_laid_out, tile_.terms, laid_out_, listed_, shapelets_, doubts_,
           distances, results_);
    work_.laid_out += doubts_.count;
  } else {
    kernel(group_->normalized ? routines::refine_normalized : routines::refine_raw, tile_.terms,
           tile_.windows, tile_.rows, tile_.moments, listed_, shapelets_, doubts_, distances,
           results_);
  }
  doubts_.count = 0;
}

template <class Real>
void Matcher<Real>::scan(const Lanes& lanes) {
  tile_.make_values(lanes.panel);
  for (std::size_t lane = lanes.first; lane < lanes.first + lanes.count; ++lane) {
    kernels_.get(*group_, Family::direct)(routines::scan, tile_.terms, tile_.windows, tile_.values,
                                          shapelets_, in_run({lanes.panel, lane, 1}), results_);
  }
  work_.direct += tile_.windows.count * lanes.count;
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
      kernels::Distances result{distances.data() + first};
      kernels_.get(group, Family::direct)(routines::profile, tile_.terms, tile_.windows,
                                          tile_.values, shapelets_, in_run({panel, lane, 1}),
                                          result);
    } else {
      const std::size_t width = costs().template width<std::int16_t>(Layout::narrow);
      tile_.template make_cells<std::int16_t>(panel);
      estimate<std::int16_t>({panel, lane / width * width, width, Layout::narrow});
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
        estimate<std::int16_t>(lanes);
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

template <class Real>
std::size_t Matcher<Real>::enter_tile(const Group& group, std::size_t first) {
  group_ = &group;
  whole_group_ = nullptr;
  coarse_pause_ = 0;
  const std::size_t count = tile_.move_to(group, first);
  const std::size_t padded = count + kernels::array_padding;
  if (every_window_.size() < padded) {
    every_window_.resize(padded);
    std::iota(every_window_.begin(), every_window_.end(), 0U);
    unit_weights_.resize(padded, kernels::unit_weight);
  }
  listed_ = {every_window_.data(), unit_weights_.data(), tile_.windows.count};
  results_.first_position = static_cast<std::int64_t>(first);
  estimates_.first = estimate_buffer_.reserve(padded * kernels::panel_width * sizeof(std::int32_t));
  doubts_.words = words_.reserve(2 * padded);
  doubts_.list = doubt_buffer_.reserve(doubt_batch + max_budget);
  return count;
}

template <class Real>
void Matcher<Real>::enter_run(const Panel& first) {
  run_ = &first;
  tile_.terms.channels = first.channels.data();
  tile_.terms.channel_count = static_cast<std::int64_t>(first.channels.size());
  const Exact<Real>& exact = plan_.exact<Real>();
  shapelets_ = {&exact.values[first.first_real], &exact.thresholds[first.first_slot]};
}

template <class Real>
kernels::Lanes Matcher<Real>::in_run(const Lanes& lanes) const {
  return {static_cast<std::int64_t>(lanes.panel.first_slot + lanes.first - run_->first_slot),
          static_cast<std::int64_t>(lanes.count)};
}

template class Matcher<float>;
template class Matcher<double>;
template void Matcher<float>::match(std::span<const Panel>, float*);
template void Matcher<float>::match(std::span<const Panel>, double*);
template void Matcher<double>::match(std::span<const Panel>, float*);
template void Matcher<double>::match(std::span<const Panel>, double*);

}  // namespace shapejit::detail
