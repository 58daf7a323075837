#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "base/random.hpp"
#include "rdst/matcher.hpp"
#include "rdst/percentiles.hpp"
#include "rdst/sampling.hpp"

namespace shapejit::detail {
namespace {

/// Terms in one task.
constexpr std::size_t threshold_task = 2'000'000;

struct ThresholdDraw {
  std::size_t partner = 0;  ///< The series whose distances give the percentiles.
  std::size_t slot = 0;
  const Panel* panel = nullptr;
  double fraction = 0;  ///< Of the way from the lower percentile to the upper.
};

/// Another source of the same class, if there is one.
std::size_t draw_partner(Random& random, const TrainingSet& set, std::size_t own) {
  const auto peers = std::ranges::equal_range(set.sources, set.class_of(own), {},
                                              [&](std::size_t i) { return set.class_of(i); });
  if (peers.size() == 1) return own;
  const std::size_t drawn = peers[random.below(peers.size() - 1)];
  return drawn == own ? peers.back() : drawn;
}

template <class Real>
void find_thresholds(const Engine& engine, const TrainingSet& set, TransformPlan& plan,
                     std::span<const ThresholdDraw> draws) {
  std::vector<std::size_t> task_starts{0};
  std::size_t terms = 0;
  for (std::size_t i = 0; i < draws.size(); ++i) {
    terms += draws[i].panel->reals_each * set.length_of(draws[i].partner);
    if (terms >= threshold_task || i + 1 == draws.size()) {
      task_starts.push_back(i + 1);
      terms = 0;
    }
  }
  Matchers<Real> matchers(engine, plan);
  parallel_for(engine.run_options(), "thresholds", task_starts.size() - 1,
               [&](std::size_t task, unsigned worker) {
                 Matcher<Real>& matcher = matchers[worker];
                 for (std::size_t i = task_starts[task]; i < task_starts[task + 1]; ++i) {
                   const ThresholdDraw& draw = draws[i];
                   if (i == task_starts[task] || draw.partner != draws[i - 1].partner) {
                     matcher.load(set.series[draw.partner]);
                   }
                   const auto [low, high] = percentiles_of(matcher.profile(*draw.panel, draw.slot),
                                                           set.options.threshold_percentiles);
                   plan.parts.shapelets[plan.order[draw.slot]].threshold =
                       static_cast<Real>(low + draw.fraction * (high - low));
                 }
               });
}

}  // namespace

void draw_thresholds(const Engine& engine, const TrainingSet& set, TransformPlan& plan) {
  Random random(set.options.seed, {threshold_stream});
  std::vector<ThresholdDraw> unordered;
  unordered.reserve(plan.order.size());
  std::vector<std::size_t> places(set.series.size() + 1);
  for (const Panel& panel : plan.panels) {
    for (std::size_t slot = panel.first_slot; slot < panel.first_slot + panel.size; ++slot) {
      const std::size_t partner = draw_partner(random, set, plan.in_slot(slot).origin->series);
      unordered.push_back({partner, slot, &panel, random.uniform()});
      ++places[partner + 1];
    }
  }
  // Ordered by partner and then by slot, neighbors share a loaded series and its normalized
  // windows.
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<ThresholdDraw> draws(unordered.size());
  for (const ThresholdDraw& draw : unordered) draws[places[draw.partner]++] = draw;

  plan.single() ? find_thresholds<float>(engine, set, plan, draws)
                : find_thresholds<double>(engine, set, plan, draws);
}

}  // namespace shapejit::detail
