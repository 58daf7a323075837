#include "pooled/features.hpp"

#include <cmath>
#include <set>

#include "base/round_up.hpp"
#include "base/stage.hpp"
#include "base/vectorized.hpp"
#include "pooled/windows.hpp"

namespace shapejit::pooled {
namespace {

using kernels::pool_width;

bool share_windows(const Panel& a, const Panel& b) {
  const auto key = [](const Panel& p) {
    return std::tie(p.length, p.dilation, p.normalized, p.channels, p.steps);
  };
  return key(a) == key(b);
}

struct Totals {
  alignas(64) std::array<float, pool_width> least;
  std::array<double, pool_width> shortfall;
};

/// One thread's way through the windows of a series.
class Sweep {
 public:
  Sweep(const Plan& plan, std::span<const kernels::Kernel* const> kernels)
      : plan_(plan), kernels_(kernels) {}

  void load(const SeriesView& series) {
    points_ = series.length();
    series_.load(series, plan_.parts.scales, plan_.margin);
  }

  /// Runs a routine for panels that share their windows. visit(panel, first window, count, call)
  /// passes `call` the routine and its result.
  template <class Visit>
  void run(std::size_t first, std::size_t end, const Visit& visit) {
    const auto& panels = plan_.parts.panels;
    const auto starts_of = [&](const Panel& panel) {
      const auto from = -static_cast<std::ptrdiff_t>(panel.padding());
      return std::array{from, from + static_cast<std::ptrdiff_t>(panel.window_count(points_))};
    };
    auto [low, high] = starts_of(panels[first]);
    for (std::size_t i = first + 1; i < end; ++i) {
      low = std::min(low, starts_of(panels[i])[0]);
      high = std::max(high, starts_of(panels[i])[1]);
    }
    const Panel& lead = panels[first];
    for (std::ptrdiff_t start = low; start < high; start += kernels::max_pool_windows) {
      const std::ptrdiff_t stop = std::min(start + kernels::max_pool_windows, high);
      const auto rows = [&](std::size_t rank) {
        return series_.rows(lead.channels[rank], start, lead.dilation);
      };
      tile_.prepare(lead, *kernels_[first], stop - start, std::cref(rows));
      for (std::size_t i = first; i < end; ++i) {
        const auto own = starts_of(panels[i]);
        const std::ptrdiff_t from = std::max(own[0], start);
        const std::ptrdiff_t count = std::min(own[1], stop) - from;
        if (count <= 0) continue;
        visit(i, from + panels[i].padding(), count, [&](auto routine, auto result) {
          tile_.run(*kernels_[i], routine, plan_.packed[i], from - start, count, result);
        });
      }
    }
  }

  AlignedVector<Totals> totals;

 private:
  const Plan& plan_;
  std::span<const kernels::Kernel* const> kernels_;
  std::size_t points_ = 0;
  PaddedSeries series_;
  Tile tile_;
};

template <class T>
[[gnu::always_inline]] inline void finish_as(const Totals& totals, std::size_t count, float size,
                                             double share, T* __restrict features) {
  for (std::size_t i = 0; i < count; ++i) {
    features[2 * i] = totals.least[i] * size;
    features[2 * i + 1] = static_cast<float>(totals.shortfall[i] * share) * size;
  }
}

SHAPEJIT_VECTORIZED void finish(const Totals& totals, std::size_t count, float size, double share,
                                detail::FeatureRows features, std::size_t at) {
  if (auto* const* singles = std::get_if<float*>(&features.first)) {
    finish_as(totals, count, size, share, *singles + at);
  } else {
    finish_as(totals, count, size, share, std::get<double*>(features.first) + at);
  }
}

void pool_group(Sweep& sweep, const Plan& plan, std::size_t group, std::size_t points,
                detail::FeatureRows features, std::size_t row) {
  const std::size_t first = plan.groups[group];
  const std::size_t end = plan.groups[group + 1];
  Totals fresh{};
  fresh.least.fill(INT16_MAX);
  sweep.totals.assign(end - first, fresh);
  sweep.run(first, end, [&](std::size_t i, std::size_t, std::size_t, const auto& call) {
    Totals& own = sweep.totals[i - first];
    call(kernels::routines::pool, kernels::Pooled{own.least.data(), own.shortfall.data()});
  });
  for (std::size_t i = first; i < end; ++i) {
    const Panel& panel = plan.parts.panels[i];
    finish(sweep.totals[i - first], panel.size(), level_size(panel),
           1 / static_cast<double>(panel.window_count(points)), features,
           row * features.stride + 2 * plan.starts[i]);
  }
}

}  // namespace

Plan::Plan(Parts given) : parts(std::move(given)) {
  check_parts(parts);
  // A group's totals stay in the first-level cache.
  constexpr std::size_t most_in_group = 16;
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
  const Pieces runs(series.size(), divide_up(task_size, size));
  std::vector<std::optional<Sweep>> sweeps(stage.threads());
  stage.for_each(runs.count() * slices.count(), [&](std::size_t task, unsigned worker) {
    Sweep& sweep = sweeps[worker] ? *sweeps[worker] : sweeps[worker].emplace(plan, kernels);
    const std::size_t run = task / slices.count();
    const std::size_t slice = task % slices.count();
    for (std::size_t i = runs.first(run); i < runs.first(run + 1); ++i) {
      sweep.load(series[i]);
      for (std::size_t group = slices.first(slice); group < slices.first(slice + 1); ++group)
        pool_group(sweep, plan, group, series[i].length(), features, i);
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
