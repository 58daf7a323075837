#include "series/taming.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "base/vectorized.hpp"

namespace shapejit::series {
namespace {

/// Not positive unless the middle value is beyond both of the others.
[[gnu::always_inline]] inline double jump_of(double before, double value, double after) {
  const double higher = before > after ? before : after;
  const double lower = before > after ? after : before;
  return value - higher > lower - value ? value - higher : lower - value;
}

template <class T>
[[gnu::always_inline]] inline WildLimits extremes_in(std::span<const T> values) {
  if (values.size() < 3) return {};
  const T* x = values.data();
  double jump = 0;
  double step = std::abs(static_cast<double>(x[1]) - x[0]);
#pragma omp simd reduction(max : jump, step)
  for (std::size_t t = 2; t < values.size(); ++t) {
    const double own_jump = jump_of(x[t - 2], x[t - 1], x[t]);
    const double own_step = std::abs(static_cast<double>(x[t]) - x[t - 1]);
    jump = own_jump > jump ? own_jump : jump;
    step = own_step > step ? own_step : step;
  }
  return {jump, step};
}

SHAPEJIT_VECTORIZED WildLimits extremes_of(std::span<const double> values) {
  return extremes_in(values);
}

SHAPEJIT_VECTORIZED WildLimits extremes_of(std::span<const float> values) {
  return extremes_in(values);
}

WildLimits extremes_of(const SeriesView& series, std::size_t channel) {
  return series.visit(channel, [](auto values) { return extremes_of(values); });
}

double greatest_but(std::vector<double>& values, std::size_t others) {
  const auto at = values.begin() + static_cast<std::ptrdiff_t>(std::min(others, values.size() - 1));
  std::ranges::nth_element(values, at, std::greater());
  return *at;
}

/// Whether a class has more of the series beyond a limit than chance explains.
bool goes_with_a_class(std::span<const double> extremes, double limit,
                       std::span<const std::uint32_t> classes) {
  std::map<std::uint32_t, double> beyond;
  double all = 0;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    if (extremes[i] <= limit) continue;
    ++beyond[classes[i]];
    ++all;
  }
  return std::ranges::any_of(beyond, [&](const auto& entry) {
    const double share = static_cast<double>(std::ranges::count(classes, entry.first)) /
                         static_cast<double>(classes.size());
    // Chernoff's bound on the chance of so many is e to the minus this.
    const auto [k, count] = entry;
    const double rest = all - count;
    const double surprise = count * std::log(count / (all * share)) +
                            (rest > 0 ? rest * std::log(rest / (all * (1 - share))) : 0);
    return count >= 2 && count > all * share && surprise > 4;
  });
}

/// From the greatest jump, or step, of each series.
double limit_for(std::span<const double> extremes, std::span<const std::uint32_t> classes) {
  std::vector<double> kept(extremes.begin(), extremes.end());
  const double usual = greatest_but(kept, kept.size() / 2);
  const double faulty = 8 * greatest_but(kept, kept.size() / 4);
  const bool are_patterns = goes_with_a_class(extremes, faulty, classes);
  if (faulty > 0 && !classes.empty() && !are_patterns)
    std::erase_if(kept, [&](double extreme) { return extreme > faulty; });
  const double shown = greatest_but(kept, are_patterns || kept.size() < 50 ? 1 : 2);
  // The more the series differ, the further a new one may go.
  return shown * (usual > 0 ? std::clamp(std::sqrt(shown / usual), 1.25, 4.0) : 4);
}

}  // namespace

std::vector<WildLimits> learn_wild_limits(SeriesBatch series,
                                          std::span<const std::uint32_t> classes) {
  std::vector<WildLimits> limits(series[0].channels());
  std::vector<double> jumps(series.size());
  std::vector<double> steps(series.size());
  for (std::size_t c = 0; c < limits.size(); ++c) {
    for (std::size_t i = 0; i < series.size(); ++i) {
      const auto [jump, step] = extremes_of(series[i], c);
      jumps[i] = jump;
      steps[i] = step;
    }
    const double jump = limit_for(jumps, classes);
    const double step = std::max(limit_for(steps, classes), jump);
    // Smooth series have next to no jumps, but one that is smaller than their steps does no harm.
    limits[c] = {std::max(jump, step / 2), step};
  }
  return limits;
}

std::vector<std::uint32_t> target_strata(std::span<const double> targets, std::size_t each) {
  std::vector<double> sorted;
  for (std::size_t i = 0; i < targets.size(); i += each) sorted.push_back(targets[i]);
  std::ranges::sort(sorted);
  std::vector<std::uint32_t> strata(sorted.size());
  for (std::size_t i = 0; i < strata.size(); ++i) {
    const auto equal = std::ranges::equal_range(sorted, targets[i * each]);
    strata[i] = 8 * (equal.begin() - sorted.begin() + equal.size() / 2) / sorted.size();
  }
  return strata;
}

// c_export/runtime.hpp has the same in C.
bool bridge_wild_values(std::span<double> values, const WildLimits& limits) {
  const std::size_t length = values.size();
  const std::size_t longest = std::clamp<std::size_t>(length / 8, 1, 16);
  std::vector<double> x(values.begin(), values.end());
  std::size_t runs = 0;
  for (std::size_t t = 1; t < length && length >= 3; ++t) {
    const double entry = std::abs(x[t] - x[t - 1]);
    // Beside a spike, a point lies beyond both of its neighbours too, but those are far apart.
    const bool is_lone = t + 1 < length && jump_of(x[t - 1], x[t], x[t + 1]) >
                                               std::max(limits.jump, std::abs(x[t + 1] - x[t - 1]));
    if (!is_lone && entry <= limits.step) continue;
    std::size_t end = t + 1;
    for (; !is_lone && end < length && end <= t + longest; ++end) {
      if (std::abs(x[end] - x[end - 1]) > limits.step && 2 * std::abs(x[end] - x[t - 1]) < entry)
        break;
    }
    if (end < length && end <= t + longest) {
      const double slope = (x[end] - x[t - 1]) / static_cast<double>(end - t + 1);
      for (std::size_t at = t; at < end; ++at) x[at] = x[at - 1] + slope;
    } else if (t <= longest) {
      std::fill_n(x.begin(), t, x[t]);
    } else if (length - t <= longest) {
      std::fill_n(&x[t], length - t, x[t - 1]);
    } else {
      continue;
    }
    ++runs;
  }
  if (runs == 0 || runs > std::max<std::size_t>(length / 8, 2)) return false;
  std::ranges::copy(x, values.begin());
  return true;
}

bool goes_beyond(const SeriesView& series, std::size_t channel, const WildLimits& limits) {
  const auto [jump, step] = extremes_of(series, channel);
  return jump > limits.jump || step > limits.step;
}

}  // namespace shapejit::series
