#include "rdst/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/fail.hpp"
#include "base/median_length.hpp"
#include "base/memory_budget.hpp"
#include "base/parallel.hpp"
#include "base/random.hpp"
#include "base/report.hpp"
#include "base/round_up.hpp"
#include "kernels/reference.hpp"
#include "rdst/lengths.hpp"
#include "series/values.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::detail {
namespace {

/// Of a channel's typical deviation.
constexpr double flat_share = 1e-4;

std::vector<std::size_t> draw_sources(const TrainingSet& set) {
  std::vector<std::size_t> all(set.series.size());
  std::iota(all.begin(), all.end(), 0);
  const auto class_of = [&](std::size_t i) { return set.class_of(i); };
  std::ranges::stable_sort(all, {}, class_of);
  if (set.options.n_samples == 1) return all;

  Random random(set.options.seed, {source_stream});
  std::vector<std::size_t> sources;
  for (std::span<std::size_t> rest = all; !rest.empty();) {
    const std::span members(rest.begin(),
                            std::ranges::upper_bound(rest, class_of(rest[0]), {}, class_of));
    rest = rest.subspan(members.size());
    const double share = std::round(set.options.n_samples * static_cast<double>(members.size()));
    const std::span chosen =
        members.first(std::max<std::size_t>(1, static_cast<std::size_t>(share)));
    random.sample_to_front(members, chosen.size());
    std::ranges::sort(chosen);
    sources.insert(sources.end(), chosen.begin(), chosen.end());
  }
  return sources;
}

template <class T>
double deviation_of(std::span<const T> values) {
  const auto count = static_cast<double>(values.size());
  const double first = values[0];
  double mean = 0;
  for (const double x : values) mean += x - first;
  mean /= count;
  double squares = 0;
  for (const double x : values) squares += (x - first - mean) * (x - first - mean);
  return std::sqrt(squares / count);
}

std::vector<double> flat_limits_of(SeriesBatch series) {
  std::vector<double> limits(series[0].channels());
  std::vector<double> deviations;
  for (std::size_t channel = 0; channel < limits.size(); ++channel) {
    deviations.clear();
    for (const SeriesView& view : series) {
      const double deviation =
          view.visit(channel, [](auto values) { return deviation_of(values); });
      if (deviation > 0) deviations.push_back(deviation);
    }
    if (deviations.empty()) continue;
    std::ranges::sort(deviations);
    const std::size_t count = deviations.size();
    limits[channel] = flat_share * (deviations[(count - 1) / 2] + deviations[count / 2]) / 2;
  }
  return limits;
}

/// The shapelets are held as they are, packed, and on two grids.
void require_room(const RunOptions& run, SeriesBatch series, std::span<const Shape> shapes) {
  std::uint64_t bytes = shapes.size_bytes();
  std::size_t count = 0;
  for (const Shape& shape : shapes) {
    if (!shape.origin) continue;
    const std::size_t channels =
        shape.channels.empty() ? series[0].channels() : shape.channels.size();
    bytes += 2 * sizeof(Shapelet) + 3 * sizeof(double) * channels * (shape.length + 1);
    ++count;
  }
  require_memory(run, series, bytes, fmt::format("sampling {} shapelets", count));
}

std::vector<std::size_t> usable_lengths(const Engine& engine, const TrainingSet& set) {
  std::vector<std::size_t> lengths = requested_lengths(set.options, set.min_length);
  const std::size_t shortest = std::ranges::min(lengths);
  const std::size_t dropped =
      std::erase_if(lengths, [&](std::size_t l) { return l > set.min_length; });
  const Diagnostic limit =
      set.options.min_length ? option_named("min_length") : compose("the median series");
  if (lengths.empty()) {
    reject("shapelets of {} points do not fit in {}, of {}; give shorter {} or a greater {}",
           shortest, limit, set.min_length, option_named("shapelet_lengths"),
           option_named("min_length"));
  }
  if (dropped > 0) {
    warn(engine.run_options(), Warning::Kind::data,
         compose("{} of the shapelet lengths exceed {}, of {} points, and are left out", dropped,
                 limit, set.min_length));
  }
  return lengths;
}

/// Reads a shape's values from its origin, with the arithmetic that windows get.
template <class Real>
Shapelet cut_shapelet(const TrainingSet& set, const TransformParts& parts, Shape& shape,
                      std::vector<Real>& window) {
  Shapelet shapelet{.channels = std::move(shape.channels),
                    .dilation = shape.dilation,
                    .normalized = shape.normalized,
                    .origin = shape.origin};
  const SeriesView& view = set.series[shape.origin->series];
  if (shapelet.channels.empty()) {
    shapelet.channels.resize(view.channels());
    std::iota(shapelet.channels.begin(), shapelet.channels.end(), 0U);
  }
  const std::size_t length = set.length_of(shape.origin->series);
  shapelet.values.reserve(shapelet.channels.size() * shape.length);
  window.resize(shape.length);
  for (const std::uint32_t channel : shapelet.channels) {
    for (std::size_t j = 0, t = shape.origin->start; j < shape.length; ++j, t += shape.dilation) {
      window[j] = static_cast<Real>(
          view(channel, std::min(t < length ? t : t - length, view.length() - 1)));
    }
    if (!shape.normalized) {
      shapelet.values.insert(shapelet.values.end(), window.begin(), window.end());
      continue;
    }
    const kernels::reference::Normalized<Real> normalized(
        {window.data(), shape.length, 1},
        kernels::reference::flat_limit_from<Real>(parts.flat_limits[channel]));
    for (std::size_t j = 0; j < shape.length; ++j) shapelet.values.push_back(normalized[j]);
  }
  return shapelet;
}

/// The shapelets come out in their packed order, so that a transform writes its row front to back.
template <class Real>
void cut_shapelets(const RunOptions& run, const TrainingSet& set, std::span<Shape> shapes,
                   TransformParts& parts) {
  std::map<std::tuple<std::size_t, std::size_t, bool>, std::vector<Shape*>> groups;
  for (Shape& shape : shapes) {
    if (shape.origin) groups[{shape.length, shape.dilation, shape.normalized}].push_back(&shape);
  }
  std::vector<Shape*> ordered;
  for (auto& [key, group] : groups) {
    if (set.options.max_channels) std::ranges::stable_sort(group, {}, &Shape::channels);
    ordered.insert(ordered.end(), group.begin(), group.end());
  }

  constexpr std::size_t task_size = 1024;
  parts.shapelets.resize(ordered.size());
  parallel_for(run, "shapelets", divide_up(ordered.size(), task_size),
               [&](std::size_t task, unsigned) {
                 std::vector<Real> window;
                 for (std::size_t i = task * task_size;
                      i < std::min((task + 1) * task_size, ordered.size()); ++i) {
                   parts.shapelets[i] = cut_shapelet(set, parts, *ordered[i], window);
                 }
               });
}

}  // namespace

std::shared_ptr<TransformPlan> sample_plan(const Engine& engine, SeriesBatch series,
                                           std::span<const std::uint32_t> classes,
                                           const TransformOptions& options) {
  TransformParts parts{.precision = options.precision,
                       .phase_invariance = options.phase_invariance,
                       .normalize_output = options.normalize_output};
  if (parts.precision == Precision::automatic) {
    parts.precision = std::ranges::all_of(series, &SeriesView::is_float32) ? Precision::float32
                                                                           : Precision::float64;
  }
  if (parts.precision != Precision::float64)
    check_values(series, series[0].channels(), parts.precision);
  parts.min_length = options.min_length.value_or(TransformOptions::median);
  if (parts.min_length == TransformOptions::median)
    parts.min_length = std::max<std::size_t>(median_length(series), 2);
  parts.flat_limits = flat_limits_of(series);

  TrainingSet set{series, classes, options, parts.min_length};
  set.sources = draw_sources(set);
  std::vector<Shape> shapes = draw_shapes(engine.run_options(), set, usable_lengths(engine, set));
  draw_starts(engine.run_options(), set, shapes);
  require_room(engine.run_options(), series, shapes);
  parts.precision == Precision::float64
      ? cut_shapelets<double>(engine.run_options(), set, shapes, parts)
      : cut_shapelets<float>(engine.run_options(), set, shapes, parts);

  {
    TransformPlan plan(std::move(parts), TransformPlan::Use::profiles);
    plan.parts.grid_scales = plan.grid_scales();
    draw_thresholds(engine, set, plan);
    parts = std::move(plan.parts);
  }
  return std::make_shared<TransformPlan>(std::move(parts), TransformPlan::Use::everything,
                                         engine.run_options().threads);
}

}  // namespace shapejit::detail
