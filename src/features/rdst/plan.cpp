#include "rdst/plan.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/round_up.hpp"
#include "kernels/reference.hpp"

namespace shapejit::detail {
namespace {

std::size_t padded_length(std::size_t length) {
  return round_up(length, kernels::partial_sums);
}

void lay_out(TransformPlan& plan) {
  const std::vector<Shapelet>& shapelets = plan.parts.shapelets;
  plan.order.resize(shapelets.size());
  std::iota(plan.order.begin(), plan.order.end(), 0U);
  const auto key = [&](std::uint32_t i) { return packing_key(shapelets[i]); };
  if (!std::ranges::is_sorted(plan.order, {}, key)) std::ranges::stable_sort(plan.order, {}, key);

  std::size_t reals = 0;
  for (std::size_t slot = 0; slot < shapelets.size(); ++slot) {
    const Shapelet& shapelet = plan.in_slot(slot);
    const std::size_t length = shapelet.length();
    if (slot == 0 || plan.lengths.back() != length) plan.lengths.push_back(length);
    const bool new_group = slot == 0 || plan.groups.back().length != length ||
                           plan.groups.back().dilation != shapelet.dilation ||
                           plan.groups.back().normalized != shapelet.normalized;
    if (new_group) {
      plan.groups.push_back(
          {length, shapelet.dilation, shapelet.normalized, plan.lengths.size() - 1});
      plan.longest_span = std::max(plan.longest_span, shapelet.span());
    }
    const bool same_run =
        !new_group && std::ranges::equal(plan.panels.back().channels, shapelet.channels);
    if (!same_run)
      plan.channel_lists.emplace_back(shapelet.channels.begin(), shapelet.channels.end());
    if (!same_run || plan.panels.back().size == kernels::panel_width) {
      plan.panels.push_back({.group = plan.groups.size() - 1,
                             .first_slot = slot,
                             .channels = plan.channel_lists.back(),
                             .first_real = reals,
                             .reals_each = shapelet.channels.size() * padded_length(length)});
    }
    ++plan.panels.back().size;
    reals += plan.panels.back().reals_each;
  }
}

template <class Real>
void pack_exact(const TransformPlan& plan, Exact<Real>& exact) {
  const Panel& last = plan.panels.back();
  exact.values.resize(last.first_real + last.size * last.reals_each);
  exact.thresholds.resize(plan.order.size());
  auto packed = exact.values.begin();
  for (std::size_t slot = 0; slot < plan.order.size(); ++slot) {
    const Shapelet& shapelet = plan.in_slot(slot);
    const std::size_t length = shapelet.length();
    exact.thresholds[slot] = static_cast<Real>(shapelet.threshold);
    for (auto channel = shapelet.values.begin(); channel != shapelet.values.end();
         channel += length) {
      std::copy_n(channel, length, packed);
      packed += padded_length(length);
    }
  }
  for (const double limit : plan.parts.flat_limits) {
    exact.flat_limits.push_back(kernels::reference::flat_limit_from<Real>(limit));
  }
}

}  // namespace

TransformPlan::TransformPlan(TransformParts valid_parts, Use use, unsigned threads)
    : parts(std::move(valid_parts)) {
  const RunOptions run{.threads = threads};
  const Stage stage =
      Stage(run, "shapelets").sized_for(2e3 * static_cast<double>(parts.shapelets.size()));
  lay_out(*this);
  if (use == Use::everything) gather_similar_shapelets(stage, *this);
  single() ? pack_exact(*this, std::get<Exact<float>>(exacts))
           : pack_exact(*this, std::get<Exact<double>>(exacts));
  if (use == Use::everything || parts.precision == Precision::int16) pack_screens(stage, *this);
  if (use == Use::everything) pack_envelopes(stage, *this);
}

const Panel& TransformPlan::panel_of(std::size_t slot) const {
  return *(std::ranges::upper_bound(panels, slot, {}, &Panel::first_slot) - 1);
}

double TransformPlan::approximation(const Group& group) const {
  if (parts.precision != Precision::int16 || !group.normalized) return 0;
  return screen<std::int16_t>().grids[group.length_index].normalized_scale;
}

std::map<std::size_t, double> TransformPlan::grid_scales() const {
  std::map<std::size_t, double> scales;
  for (std::size_t i = 0; i < lengths.size() && parts.precision == Precision::int16; ++i) {
    scales[lengths[i]] = screen<std::int16_t>().grids[i].normalized_scale;
  }
  return scales;
}

}  // namespace shapejit::detail
