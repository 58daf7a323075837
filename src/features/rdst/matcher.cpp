#include "rdst/matcher.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

#include "base/vectorized.hpp"

namespace shapejit::detail {

using kernels::Family;
using kernels::Layout;
namespace routines = kernels::routines;

namespace {

constexpr auto places_of_set_bits = [] {
  std::array<std::uint64_t, 256> places{};
  for (unsigned byte = 0; byte < places.size(); ++byte) {
    for (unsigned bit = 8; bit-- > 0;) {
      if (byte >> bit & 1) places[byte] = places[byte] << 8 | bit;
    }
  }
  return places;
}();

SHAPEJIT_VECTORIZED void fill_with_infinity(double* values, std::size_t count) {
  std::fill_n(values, count, INFINITY);
}

SHAPEJIT_VECTORIZED void fill_with_infinity(float* values, std::size_t count) {
  std::fill_n(values, count, INFINITY);
}

template <class Real>
struct Found {
  const Real* least;
  const std::uint32_t* position;
  const std::uint32_t* count;
};

/// Four slots at a time, which share the conversions. The arrays have spare elements.
template <bool divides, class Real, class Feature>
void write_features(Found<Real> found, std::span<const std::uint32_t> order, double windows,
                    Feature* row) {
  using Integers [[gnu::vector_size(16)]] = std::int32_t;
  using Doubles [[gnu::vector_size(32)]] = double;
  using Features [[gnu::vector_size(4 * sizeof(Feature))]] = Feature;
  const auto write = [&](std::size_t i, std::size_t count) __attribute__((always_inline)) {
    // Signed numbers convert in one step, and no series has too many points for them.
    Integers positions;
    Integers counts;
    std::memcpy(&positions, found.position + i, sizeof positions);
    std::memcpy(&counts, found.count + i, sizeof counts);
    const Integers halves[] = {__builtin_shufflevector(positions, counts, 0, 4, 1, 5),
                               __builtin_shufflevector(positions, counts, 2, 6, 3, 7)};
#pragma GCC unroll 2
    for (std::size_t k = 0; k < 4; k += 2) {
      Doubles wide = __builtin_convertvector(halves[k / 2], Doubles);
      if constexpr (divides) wide /= windows;
      const Features numbers = __builtin_convertvector(wide, Features);
      const auto put = [&](std::size_t slot, auto pair) __attribute__((always_inline)) {
        Feature* const features = row + features_per_shapelet * order[slot];
        features[0] = static_cast<Feature>(found.least[slot]);
        std::memcpy(features + 1, &pair, sizeof pair);
      };
      if (k < count) put(i + k, __builtin_shufflevector(numbers, numbers, 0, 1));
      if (k + 1 < count) put(i + k + 1, __builtin_shufflevector(numbers, numbers, 2, 3));
    }
  };
  std::size_t i = 0;
  for (; i + 4 <= order.size(); i += 4) write(i, 4);
  write(i, order.size() - i);
}

}  // namespace

template <class Real>
Matcher<Real>::Matcher(const TransformPlan& plan, const KernelSet& kernels)
    : plan_(plan), kernels_(kernels), tile_(plan, kernels), choosing_(plan.panels.size()) {}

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
    const std::size_t size = slots_in(of_group);
    const std::size_t room = size + kernels::panel_width;
    if (least_.size() < room) {
      least_.resize(room);
      position_.resize(room);
      count_.resize(room);
    }
    fill_with_infinity(least_.data(), room);
    std::memset(count_.data(), 0, room * sizeof(std::uint32_t));
    constexpr std::size_t each = features_per_shapelet;
    unfetched_ = std::as_bytes(std::span(row + each * first_slot_, each * size));
    kernels_.available() ? match_group(of_group) : match_by_reference(of_group);

    const auto windows =
        static_cast<double>(tile_.series().windows(plan_.groups[of_group[0].group]));
    const Found<Real> found{least_.data(), position_.data(), count_.data()};
    const std::span order(&plan_.order[first_slot_], size);
    plan_.parts.normalize_output ? write_features<true>(found, order, windows, row)
                                 : write_features<false>(found, order, windows, row);
  }
}

template <class Real>
void Matcher<Real>::match_group(std::span<const Panel> panels) {
  const Group& group = plan_.groups[panels[0].group];
  if (!repetitive_) repetitive_ = repeats_.examine(tile_.series());
  for (std::size_t first = 0; first < tile_.series().windows(group);) {
    const std::size_t count = enter_tile(group, first);
    if (*repetitive_ && plan_.approximation(group) == 0) {
      const kernels::Listed distinct = repeats_.distinct_windows(group, first, count);
      if (distinct.count > 0) listed_ = distinct;
    }
    for (auto rest = panels; !rest.empty();) match_run(take_run(rest));
    first += count;
  }
}

template <class Real>
[[gnu::flatten]] void Matcher<Real>::match_run(std::span<const Panel> panels) {
  const bool exact = plan_.approximation(*group_) == 0;
  enter_run(panels[0]);
  laid_out_ = {};
  const std::size_t size = slots_in(panels);
  expected_doubts_ = results_.first_position == 0 ? size : size / 4;
  const std::size_t first = run_->first_slot - first_slot_;
  results_ = {&least_[first], &position_[first], &count_[first], results_.first_position};
  estimate_few(panels);
  // Most panels are full, and on a short series planning each would take a twentieth of its time.
  constexpr std::size_t full = kernels::panel_width;
  const bool takes_full_panels =
      exact && panels.size() > 1 && costs().template width<std::int16_t>(Layout::wide) == full;
  const std::size_t full_cost = takes_full_panels ? cost_without_coarse_screen(full) : 0;
  for (const Panel& panel : panels) {
    // The features are written in another order than the slots', which no prefetcher foresees.
    const std::size_t bytes = std::min(unfetched_.size(), 3 * sizeof(double) * panel.size);
#pragma GCC unroll 4
    for (std::size_t i = 0; i < bytes; i += 64) __builtin_prefetch(&unfetched_[i], 1, 2);
    unfetched_ = unfetched_.subspan(bytes);
    if (takes_full_panels && panel.size == full) {
      settle({panel, 0, full}, full_cost);
      continue;
    }
    for_each_piece<std::int16_t>({panel, 0, panel.size}, [&](const Lanes& lanes) {
      exact ? settle(lanes, cost_without_coarse_screen(lanes.count)) : approximate(lanes);
    });
  }
}

template <class Real>
void Matcher<Real>::estimate_few(std::span<const Panel> panels) {
  few_ = {};
  const Panel& panel = panels[0];
  if (panels.size() > 1 || !costs().one_pass_pays(panel.size)) return;
  const std::size_t pairs = divide_up(panel.size, 2);
  const std::size_t stride = 2 * (tile_.windows.stride + kernels::array_padding);
  kernels::FewEstimates few{few_buffer_.reserve(pairs * stride), static_cast<std::int64_t>(stride),
                            few_pairs_.reserve(pairs * (kernels::first_term_row + group_->length))};
  point_at<std::int16_t>({panel, 0, panel.size});
  if (!tile_.estimate_few(panel, panel_, few)) return;
  few_ = few;
  work_.in_one_pass += tile_.windows.count * panel.size;
}

template <class Real>
void Matcher<Real>::approximate(const Lanes& lanes) {
  tile_.template make_cells<std::int16_t>(lanes.panel);
  estimate<std::int16_t>(lanes, listed_);
  panel_.unit = 2 / static_cast<float>(plan_.approximation(*group_));
  kernels_.get(*group_, Family::screen16)(routines::tally, lanes.layout, tile_.terms, listed_,
                                          panel_, in_run(lanes), estimates_, results_);
  work_.screened16 += tile_.windows.count * lanes.count;
}

template <class Real>
std::size_t Matcher<Real>::cost_without_coarse_screen(std::size_t shapelets) const {
  return std::is_same_v<Real, double> ? costs().template screen<std::int32_t>(shapelets)
                                      : costs().template direct<Real>(shapelets);
}

template <class Real>
void Matcher<Real>::settle(const Lanes& lanes, std::size_t fallback_cost) {
  // A narrow panel has no other layout, and this one cannot leave windows out.
  if (lanes.layout == Layout::narrow && costs().has_merged_windows()) return scan(lanes);
  if (coarse_pause_ > 0) {
    coarse_pause_ -= std::min(coarse_pause_, lanes.count);
  } else if (screen<std::int16_t>(lanes, fallback_cost)) {
    return;
  }
  settle_finely(lanes);
}

template <class Real>
[[gnu::noinline]] void Matcher<Real>::settle_finely(const Lanes& lanes) {
  if constexpr (!std::is_same_v<Real, double>) return scan(lanes);
  for_each_piece<std::int32_t>(lanes, [&](const Lanes& piece) {
    if (!screen<std::int32_t>(piece, costs().template direct<Real>(piece.count))) scan(piece);
  });
}

template <class Real>
template <class Level>
bool Matcher<Real>::screen(const Lanes& lanes, std::size_t fallback_cost) {
  const bool is_estimated = sizeof(Level) == 2 && few_.first != nullptr;
  if (!is_estimated && !tile_.template make_cells<Level>(lanes.panel)) return false;
  kernels::Estimates estimates = estimates_;
  kernels::Listed listed = listed_;
  if (is_estimated) {
    estimates.first = few_.first + lanes.first / 2 * few_.stride;
    point_at<Level>(lanes);
    recall_least<Level>(lanes, estimates);
  } else {
    listed = estimate_what_matters<Level>(lanes);
  }
  panel_.margin =
      2 * static_cast<std::int64_t>(plan_.screen<Level>().grids[group_->length_index].error) + 1;

  // Any way of settling a shapelet costs about two exact distances.
  doubts_.budget =
      static_cast<std::int64_t>(2 * lanes.count + fallback_cost / Costs::exact_distance);
  const bool keeps_firsts = sizeof(Level) == 2 && lanes.layout == Layout::wide &&
                            results_.first_position == 0 && !costs().has_merged_windows() &&
                            lay_out();
  doubts_.first_count = keeps_firsts ? static_cast<std::int64_t>(lanes.count / 4 * 4) : 0;
  doubts_.budget -= doubts_.first_count;
  doubts_.lane_bits = std::countr_zero(costs().template width<Level>(lanes.layout));
  const std::int64_t doubts = kernels_.get(*group_, screen_family<Level>)(
      costs().has_merged_windows() ? routines::sift_weighted : routines::sift, lanes.layout,
      tile_.terms, listed, panel_, in_run(lanes), estimates, results_, doubts_);
  if (doubts < 0) {
    // The group's other shapelets meet the same windows, so they are likely to fail too.
    if (sizeof(Level) == 2) coarse_pause_ = 3 * lanes.count;
    return false;
  }
  doubts_.count = doubts;
  refine(lanes, listed);
  (sizeof(Level) == 2 ? work_.screened16 : work_.screened32) += listed_.count * lanes.count;
  work_.repeated += (tile_.windows.count - listed_.count) * lanes.count;
  work_.skipped += (listed_.count - listed.count) * lanes.count;
  return true;
}

template <class Real>
template <class Level>
kernels::Listed Matcher<Real>::estimate_what_matters(const Lanes& lanes) {
  const Envelope* envelope = lanes.panel.envelope;
  auto& [usual, pause] = choosing_[&lanes.panel - plan_.panels.data()];
  if (sizeof(Level) != 2 || envelope == nullptr || lanes.layout == Layout::narrow ||
      !costs().choosing_pays() || pause > 0) {
    if (sizeof(Level) == 2 && pause > 0) --pause;
    estimate<Level>(lanes, listed_);
    recall_least<Level>(lanes, estimates_);
    return listed_;
  }
  // The radii cover the thresholds. Where a shapelet's nearest window is further, they grow.
  std::size_t estimated = 0;
  for (std::int32_t growth = std::exchange(usual, usual - usual / 8);;) {
    const kernels::Listed chosen = choose(*envelope, growth);
    estimated += chosen.count;
    if (!costs().choice_has_paid(estimated)) {
      pause = 15;
      usual /= 2;
    }
    estimate<Level>(lanes, chosen);
    recall_least<Level>(lanes, estimates_);
    const auto* least = static_cast<const Level*>(estimates_.first);
    const std::int16_t* reach = &envelope->reach[lanes.first];
    std::int16_t beyond = 0;
    for (std::size_t i = 0; i < lanes.count; ++i)
      beyond |= -static_cast<std::int16_t>(least[i] > reach[i]);
    if (beyond == 0 || chosen.count == listed_.count) return chosen;
    std::int32_t lacking = 0;
    for (std::size_t i = 0; i < lanes.count; ++i) lacking = std::max(lacking, least[i] - reach[i]);
    usual = std::max(usual, lacking);
    if (lacking <= growth) return chosen;
    growth = lacking;
  }
}

template <class Real>
kernels::Listed Matcher<Real>::choose(const Envelope& envelope, std::int32_t growth) {
  const auto radius = [&](std::size_t edge) {
    return static_cast<std::uint16_t>(std::min(envelope.radii.at(edge) + growth, INT16_MAX));
  };
  kernels::Chosen chosen{chosen_.data(), std::int64_t{radius(1)} << 16 | radius(0),
                         places_of_set_bits.data()};
  const std::int64_t count = kernels_.get(*group_, Family::screen16)(
      group_->normalized ? routines::choose_normalized : routines::choose_raw, tile_.terms,
      tile_.windows, tile_.cells, {envelope.rows.data(), kernels::narrow_panel_width}, estimates_,
      chosen);
  // The routines need a window, and one too many does no harm.
  return {count > 0 ? chosen.windows : listed_.windows, listed_.weights,
          std::max<std::int64_t>(count, 1)};
}

template <class Real>
template <class Level>
void Matcher<Real>::recall_least(const Lanes& lanes, const kernels::Estimates& estimates) {
  if (results_.first_position == 0) return;
  const double scale = plan_.screen<Level>().grids[group_->length_index].scale(group_->normalized);
  const Real* distances = static_cast<const Real*>(results_.least) + in_run(lanes).first;
  auto* least = static_cast<Level*>(estimates.first);
  for (std::size_t i = 0; i < lanes.count; ++i) {
    // With the margin, this is above the estimate of any window that is nearer.
    const double level = kernels::Grid<Level>::lowest + 3 + distances[i] * scale / 2;
    least[i] = static_cast<Level>(std::min<double>(least[i], level));
  }
}

template <class Real>
bool Matcher<Real>::lay_out() {
  if (laid_out_.first != nullptr) return true;
  if (!costs().laying_out_pays(expected_doubts_, run_->reals_each * sizeof(Real))) return false;
  laid_out_.first = laid_out_buffer_.reserve(tile_.windows.stride * run_->reals_each);
  kernels_.get(*group_, Family::refine)(
      group_->normalized ? routines::lay_out_normalized : routines::lay_out_raw, tile_.terms,
      tile_.windows, tile_.rows, {plan_.exact<Real>().flat_limits.data()}, laid_out_);
  return true;
}

template <class Real>
void Matcher<Real>::refine(const Lanes& lanes, const kernels::Listed& listed) {
  const kernels::Kernel& kernel = kernels_.get(*group_, Family::refine);
  if (doubts_.first_count > 0) {
    kernel(routines::refine_firsts, tile_.terms, laid_out_, listed, shapelets_, in_run(lanes),
           doubts_, results_);
    work_.laid_out += doubts_.first_count;
  }
  if (doubts_.count == 0) return;
  expected_doubts_ += doubts_.count;
  if (lay_out()) {
    kernel(routines::refine_laid_out, tile_.terms, laid_out_, listed, shapelets_, in_run(lanes),
           doubts_, results_);
    work_.laid_out += doubts_.count;
  } else {
    kernel(group_->normalized ? routines::refine_normalized : routines::refine_raw, tile_.terms,
           tile_.rows, {plan_.exact<Real>().flat_limits.data()}, listed, shapelets_, in_run(lanes),
           doubts_, results_);
  }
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
  doubts_.firsts = firsts_.reserve(kernels::panel_width);
  chosen_.reserve(padded);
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
