// Cuts a transform into tasks: a slice of the shapelets against a run of series.
#include "rdst/features.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "rdst/matcher.hpp"

namespace shapejit {
namespace {

using detail::Panel;
using detail::TransformPlan;

/// A slice's shapelets stay in the CPU's cache while its task goes through the series.
constexpr double slice_values = 40 * 1024;
/// Terms. A task is long enough to hide its set-up, and short enough to notice a cancellation.
constexpr double least_task = 1e6;
constexpr double usual_task = 1e8;
constexpr double greatest_task = 2e9;
/// Enough for the threads to end together although tasks differ.
constexpr double tasks_per_thread = 16;

double values_in(const Panel& panel) {
  return static_cast<double>(panel.size * panel.reals_each);
}

/// Slices end with their groups where they can, as each slice prepares its groups' windows anew.
std::vector<std::span<const Panel>> slices_of(const TransformPlan& plan, double wanted_values) {
  std::vector<std::span<const Panel>> slices;
  auto first = plan.panels.begin();
  double values = 0;
  for (auto panel = first; panel != plan.panels.end();) {
    values += values_in(*panel);
    const std::size_t dilation = plan.groups[panel->group].dilation;
    ++panel;
    if (panel == plan.panels.end() ||
        values >= wanted_values * (plan.groups[panel->group].dilation == dilation ? 1 : 0.5)) {
      slices.emplace_back(first, panel);
      first = panel;
      values = 0;
    }
  }
  return slices;
}

template <class Real, class Feature>
WorkCounts run_tasks(const Engine& engine, const TransformPlan& plan, SeriesBatch series,
                     Feature* features, std::size_t stride) {
  const auto points_of = [&](const SeriesView& view) {
    return static_cast<double>(std::max(view.length(), plan.parts.min_length));
  };
  double points = 0;
  double longest = 0;
  for (const SeriesView& view : series) {
    points += points_of(view);
    longest = std::max(longest, points_of(view));
  }
  const auto values = static_cast<double>(plan.exact<Real>().values.size());
  const unsigned threads = engine.run_options().threads;
  const double share = values * points / (threads == 1 ? 1 : threads * tasks_per_thread);
  const double task_terms = std::clamp(share, least_task, greatest_task);
  const double channels = plan.parts.flat_limits.size();
  // A slice of few shapelets, as with many channels, would spend its time preparing windows.
  const double wanted_values = std::min(slice_values * std::sqrt(channels), task_terms / longest);
  const auto slices = slices_of(plan, wanted_values);

  std::vector<std::size_t> run_starts{0};
  double run_points = 0;
  for (std::size_t i = 0; i < series.size(); ++i) {
    run_points += points_of(series[i]);
    if (i + 1 == series.size() ||
        run_points * std::min(wanted_values, values) >= std::min(task_terms, usual_task)) {
      run_starts.push_back(i + 1);
      run_points = 0;
    }
  }

  const std::size_t runs = run_starts.size() - 1;
  detail::Matchers<Real> matchers(engine, plan);
  parallel_for(engine.run_options(), "transform", runs * slices.size(),
               [&](std::size_t task, unsigned worker) {
                 detail::Matcher<Real>& matcher = matchers[worker];
                 const std::size_t run = task % runs;
                 for (std::size_t i = run_starts[run]; i < run_starts[run + 1]; ++i) {
                   matcher.load(series[i]);
                   matcher.match(slices[task / runs], features + i * stride);
                 }
               });
  return matchers.work();
}

template <class Real>
std::vector<double> profile_of(const Engine& engine, const TransformPlan& plan, std::size_t slot,
                               const SeriesView& series) {
  const detail::KernelSet kernels(engine, plan);
  detail::Matcher<Real> matcher(plan, kernels);
  matcher.load(series);
  const std::span<const Real> distances = matcher.profile(plan.panel_of(slot), slot);
  return {distances.begin(), distances.end()};
}

template <class Real>
void locate_in(const Engine& engine, const TransformPlan& plan, std::span<const double> features,
               std::span<const double> amounts, detail::EvidenceMap& map) {
  const detail::KernelSet kernels(engine, plan);
  detail::Matcher<Real> matcher(plan, kernels);
  matcher.load(map.series());
  const std::size_t length = std::max(map.series().length(), plan.parts.min_length);
  std::vector<double> weights;
  std::vector<float> sums;
  for (std::span<const Panel> rest = plan.panels; !rest.empty();) {
    const std::span<const Panel> run = take_run(rest);
    const detail::Group& group = plan.groups[run[0].group];
    const bool wraps = plan.parts.phase_invariance;
    const detail::Footprint footprint{run[0].channels, group.length, group.dilation, 0,
                                      wraps ? length : SIZE_MAX};
    sums.assign(wraps ? length : length - group.span() + 1, 0);
    const double unit = plan.parts.normalize_output ? static_cast<double>(sums.size()) : 1;
    weights.clear();
    for (std::size_t slot = run[0].first_slot; slot < run[0].first_slot + slots_in(run); ++slot) {
      const std::size_t j = detail::features_per_shapelet * plan.order[slot];
      weights.push_back(amounts[j + 2] / std::max(features[j + 2] * unit, 1.0));
      const auto position = static_cast<std::size_t>(features[j + 1] * unit + 0.25);
      if (footprint.channels.size() == 1) {
        sums[position] += static_cast<float>(amounts[j]);
      } else if (amounts[j] != 0) {
        map.add_match(footprint, position, plan.in_slot(slot).values.data(), amounts[j]);
      }
    }
    matcher.weigh(run, weights, sums);
    map.add_windows(footprint, 0, sums);
  }
}

}  // namespace

void locate_features(const Engine& engine, const TransformPlan& plan,
                     std::span<const double> features, std::span<const double> amounts,
                     detail::EvidenceMap& map) {
  (plan.single() ? locate_in<float> : locate_in<double>)(engine, plan, features, amounts, map);
}

WorkCounts compute_features(const Engine& engine, const TransformPlan& plan, SeriesBatch series,
                            detail::FeatureRows features) {
  if (series.empty()) return {};
  const auto run = [&](auto* first) {
    return plan.single() ? run_tasks<float>(engine, plan, series, first, features.stride)
                         : run_tasks<double>(engine, plan, series, first, features.stride);
  };
  return std::visit(run, features.first);
}

std::vector<double> compute_profile(const Engine& engine, const TransformPlan& plan,
                                    std::size_t shapelet, SeriesView series) {
  const std::size_t slot = std::ranges::find(plan.order, shapelet) - plan.order.begin();
  return plan.single() ? profile_of<float>(engine, plan, slot, series)
                       : profile_of<double>(engine, plan, slot, series);
}

}  // namespace shapejit
