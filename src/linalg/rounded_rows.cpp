#include "linalg/rounded_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/round_up.hpp"
#include "base/rounding.hpp"
#include "base/vectorized.hpp"
#include "linalg/loops.hpp"

namespace shapejit::linalg {
namespace {

/// With this step no level leaves 16 bits, and no sum of products 32. `total` is that of the
/// magnitudes in a sum of up to `terms` terms, each of which rounding may raise.
float step_for(float total, float peak, int terms) {
  const auto room = static_cast<float>(INT32_MAX / greatest_large_level - terms);
  return std::max({total / room, peak / 32'000, std::numeric_limits<float>::min()});
}

SHAPEJIT_VECTORIZED void round_to_step(float* values, Index count, float step,
                                       std::int16_t* __restrict levels) {
  const float inverse = 1 / step;
  for (Index j = 0; j < count; ++j) {
    levels[j] = nearest_short_level(values[j] * inverse);
    values[j] = static_cast<float>(levels[j]) * step;
  }
}

struct Magnitudes {
  float total = 0;  ///< The greatest among the four sums of each run.
  float peak = 0;
};

SHAPEJIT_VECTORIZED Magnitudes magnitudes_of(const float* values, Index count) {
  constexpr Index lanes = 32;
  Magnitudes result;
  float peaks[lanes] = {};
  for (Index first = 0; first < count; first += projected_run) {
    const Index end = std::min(first + projected_run, count);
    float totals[lanes] = {};
    const auto add = [&](Index j, Index lane) __attribute__((always_inline)) {
      const float magnitude = std::abs(values[j + lane]);
      totals[lane] += magnitude;
      peaks[lane] = magnitude > peaks[lane] ? magnitude : peaks[lane];
    };
    Index j = first;
    for (; j + lanes <= end; j += lanes) {
#pragma omp simd
      for (Index lane = 0; lane < lanes; ++lane) add(j, lane);
    }
    for (Index lane = 0; j + lane < end; ++lane) add(j, lane);
    float sums[4] = {};
    for (Index lane = 0; lane < lanes; ++lane) sums[lane / 2 % 4] += totals[lane];
    result.total = std::max(result.total, std::ranges::max(sums));
  }
  result.peak = std::ranges::max(peaks);
  return result;
}

RoundedProduct product_of(const In<std::int16_t>& few, const float* steps, const Levels& large,
                          Out<float>& result) {
  return {few.data(),     few.rowStride(), few.rows(),   steps,         large.data(),
          large.stride(), large.rows(),    large.cols(), result.data(), result.rowStride()};
}

}  // namespace

RoundedRows RoundedRows::of(Out<float> rows) {
  const Index columns = rows.cols();
  RoundedRows rounded{{rows.rows(), columns}, Eigen::VectorXf(rows.rows())};
  std::ranges::fill(rounded.levels.memory(), 0);
  for (Index k = 0; k < rows.rows(); ++k) {
    const auto [total, peak] = magnitudes_of(&rows(k, 0), columns);
    rounded.steps[k] = step_for(total, peak, projected_run / 4);
    round_to_step(&rows(k, 0), columns, rounded.steps[k], &rounded.levels.all()(k, 0));
  }
  return rounded;
}

void RoundedRows::add_projections(const Levels& large, Out<float> result) const {
  const Loops& loops = chosen_loops();
  (large.packing() == Packing::paired ? loops.project_paired : loops.project_rounded)(
      product_of(levels.all(), steps.data(), large, result));
}

RoundedCoefficients::RoundedCoefficients(Out<float> coefficients)
    : levels_(Mat<std::int16_t>::Zero(coefficients.rows(),
                                      round_up(coefficients.cols(), combined_run))),
      steps_(levels_.cols() / combined_run, coefficients.rows()) {
  for (Index k = 0; k < coefficients.rows(); ++k) {
    for (Index run = 0, first = 0; run < steps_.rows(); ++run, first += combined_run) {
      const Index count = std::min(combined_run, coefficients.cols() - first);
      float total = 0;
      float peak = 0;
      for (const float value : coefficients.row(k).segment(first, count)) {
        total += std::abs(value);
        peak = std::max(peak, std::abs(value));
      }
      steps_(run, k) = step_for(total, peak, combined_run);
      round_to_step(&coefficients(k, first), count, steps_(run, k), &levels_(k, first));
    }
  }
}

void RoundedCoefficients::add_combinations(const Levels& large, Out<float> result) const {
  const Loops& loops = chosen_loops();
  (large.packing() == Packing::paired ? loops.combine_paired : loops.combine_rounded)(
      product_of(levels_, steps_.data(), large, result));
}

}  // namespace shapejit::linalg
