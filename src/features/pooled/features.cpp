#include "pooled/features.hpp"

#include <cmath>
#include <set>
#include <utility>

#include "base/round_up.hpp"
#include "base/stage.hpp"
#include "base/vectorized.hpp"
#include "pooled/windows.hpp"

namespace shapejit::pooled {
namespace {

using kernels::pool_width;

/// A group's totals stay in the first-level cache.
constexpr std::size_t most_in_group = 16;

bool share_windows(const Panel& a, const Panel& b) {
  const auto key = [](const Panel& p) {
    return std::tie(p.length, p.dilation, p.normalized, p.channels, p.steps, p.stride, p.smoothing);
  };
  return key(a) == key(b);
}

struct Totals {
  Totals() { least.fill(INT16_MAX); }
  alignas(64) std::array<float, pool_width> least{};
  std::array<double, pool_width> shortfall{};
};

/// One thread's way through the windows of a series.
class Sweep {
 public:
  Sweep(const Plan& plan, std::span<const kernels::Kernel* const> kernels)
      : plan_(plan), kernels_(kernels) {}

  /// The windows of a panel on the series, in strides from its first point.
  struct Range {
    std::ptrdiff_t from;
    std::ptrdiff_t to;
    double share;  ///< Of one window in a mean.
    float level_size;
  };

  void load(const SeriesView& series) {
    series_.load(series, plan_.parts.scales, plan_.margin);
    if (std::exchange(points_, series.length()) == series.length()) return;
    ranges.clear();
    for (const Panel& panel : plan_.parts.panels) {
      const auto from = -static_cast<std::ptrdiff_t>(panel.padding() / panel.stride);
      const auto count = static_cast<std::ptrdiff_t>(panel.window_count(points_));
      ranges.push_back({from, from + count, 1 / static_cast<double>(count), level_size(panel)});
    }
  }

  /// Runs a routine for panels that share their windows. visit(panel, first window, count, call)
  /// passes `call` the routine and its result.
  template <class Visit>
  void run(std::size_t first, std::size_t end, const Visit& visit) {
    std::ptrdiff_t low = ranges[first].from;
    std::ptrdiff_t high = ranges[first].to;
    for (std::size_t i = first + 1; i < end; ++i) {
      low = std::min(low, ranges[i].from);
      high = std::max(high, ranges[i].to);
    }
    const Panel& lead = plan_.parts.panels[first];
    for (std::ptrdiff_t start = low; start < high; start += kernels::max_pool_windows) {
      const std::ptrdiff_t stop = std::min(start + kernels::max_pool_windows, high);
      const auto rows = [&](std::size_t rank) { return series_.rows(lead, rank, start); };
      tile_.prepare(lead, *kernels_[first], stop - start, std::cref(rows));
      for (std::size_t i = first; i < end; ++i) {
        const std::ptrdiff_t from = std::max(ranges[i].from, start);
        const std::ptrdiff_t count = std::min(ranges[i].to, stop) - from;
        if (count <= 0) continue;
        visit(i, from - ranges[i].from, count, [&](auto routine, auto result) {
          tile_.run(*kernels_[i], routine, plan_.packed[i], from - start, count, result);
        });
      }
    }
  }

  std::vector<Range> ranges;
  std::array<Totals, most_in_group> totals{};

 private:
  const Plan& plan_;
  std::span<const kernels::Kernel* const> kernels_;
  std::size_t points_ = 0;
  PaddedSeries series_;
  Tile tile_;
};

/// It leaves the totals fresh.
template <class T>
[[gnu::always_inline]] inline void finish_as(Totals& totals, std::size_t count, float size,
                                             double share, T* __restrict features) {
  for (std::size_t i = 0; i < count; ++i) {
    features[2 * i] = totals.least[i] * size;
    features[2 * i + 1] = static_cast<float>(totals.shortfall[i] * share) * size;
  }
  for (std::size_t i = 0; i < pool_width; ++i) {
    totals.least[i] = INT16_MAX;
    totals.shortfall[i] = 0;
  }
}

SHAPEJIT_VECTORIZED void finish(Totals& totals, std::size_t count, float size, double share,
                                detail::FeatureRows features, std::size_t at) {
  if (auto* const* singles = std::get_if<float*>(&features.first)) {
    finish_as(totals, count, size, share, *singles + at);
  } else {
    finish_as(totals, count, size, share, std::get<double*>(features.first) + at);
  }
}

void pool_group(Sweep& sweep, const Plan& plan, std::size_t group, detail::FeatureRows features,
                std::size_t row) {
  const std::size_t first = plan.groups[group];
  const std::size_t end = plan.groups[group + 1];
  float* const* const singles = std::get_if<float*>(&features.first);
  sweep.run(
      first, end, [&](std::size_t i, std::size_t window, std::size_t count, const auto& call) {
        const Sweep::Range& range = sweep.ranges[i];
        const std::size_t size = plan.starts[i + 1] - plan.starts[i];
        const std::size_t at = row * features.stride + 2 * plan.starts[i];
        const bool is_last = std::cmp_equal(window + count, range.to - range.from);
        if (window == 0 && is_last && size == pool_width && singles != nullptr)
          return call(kernels::routines::pool,
                      kernels::Pooled{.level_size = range.level_size, .features = *singles + at});
        Totals& own = sweep.totals[i - first];
        call(kernels::routines::pool, kernels::Pooled{own.least.data(), own.shortfall.data()});
        if (is_last) finish(own, size, range.level_size, range.share, features, at);
      });
}

}  // namespace

Plan::Plan(Parts given) : parts(std::move(given)) {
  check_parts(parts);
  std::set<std::uint32_t> used;
  for (std::size_t i = 0; const Panel& panel : parts.panels) {
    if (i == 0 || !share_windows(panel, parts.panels[i - 1]) || i - groups.back() == most_in_group)
      groups.push_back(i);
    packed.emplace_back(panel);
    starts.push_back(starts[i++] + panel.size());
    margin = std::max(margin, panel.span() / 2);
    used.insert(panel.channels.begin(), panel.channels.end());
  }
  channels.assign(used.begin(), used.end());
  groups.push_back(parts.panels.size());
}

void compute_features(const Engine& engine, const Plan& plan, SeriesBatch series,
                      detail::FeatureRows features) {
  if (series.empty()) return;
  const auto kernels = kernels_for(engine, plan.parts.panels);
  std::size_t longest = 0;
  for (const SeriesView& one : series) longest = std::max(longest, one.length());
  // In windows times panels. A task takes several short series, or some groups on a long one.
  constexpr std::size_t task_size = 1 << 15;
  const std::size_t size = (longest + 16) * kernels.size();
  const Stage stage = Stage(engine.run_options(), "transform")
                          .sized_for(40 * static_cast<double>(size * series.size()));
  const std::size_t wanted =
      std::max(size >> 24, stage.threads() > 1 ? divide_up(4 * stage.threads(), series.size()) : 1);
  const Pieces slices(plan.groups.size() - 1, divide_up(plan.groups.size() - 1, wanted));
  // Threads end together only if each has many tasks.
  const Pieces runs(series.size(), std::min(divide_up(task_size, size),
                                            divide_up(series.size(), 16 * stage.threads())));
  std::vector<std::optional<Sweep>> sweeps(stage.threads());
  stage.for_each(runs.count() * slices.count(), [&](std::size_t task, unsigned worker) {
    Sweep& sweep = sweeps[worker] ? *sweeps[worker] : sweeps[worker].emplace(plan, kernels);
    const std::size_t run = task / slices.count();
    const std::size_t slice = task % slices.count();
    for (std::size_t i = runs.first(run); i < runs.first(run + 1); ++i) {
      sweep.load(series[i]);
      for (std::size_t group = slices.first(slice); group < slices.first(slice + 1); ++group)
        pool_group(sweep, plan, group, features, i);
    }
  });
}

void trace_panels(const Engine& engine, const Plan& plan, std::size_t first, std::size_t end,
                  const SeriesView& series, const TraceVisitor& visit) {
  const auto kernels = kernels_for(engine, plan.parts.panels);
  Sweep sweep(plan, kernels);
  sweep.load(series);
  AlignedVector<std::int16_t> levels(kernels::max_pool_windows * pool_width);
  while (first < end) {
    const std::size_t stop = std::min(*std::ranges::upper_bound(plan.groups, first), end);
    sweep.run(first, stop,
              [&](std::size_t panel, std::size_t window, std::size_t count, const auto& call) {
                call(kernels::routines::trace, kernels::Distances{{levels.data()}});
                visit(panel, window, {levels.data(), count * pool_width});
              });
    first = stop;
  }
}

}  // namespace shapejit::pooled
