#include "model/rounded_weights.hpp"

#include <algorithm>
#include <cmath>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/round_up.hpp"
#include "base/rounding.hpp"
#include "base/vectorized.hpp"

namespace shapejit::model {
namespace {

constexpr std::size_t run_size = RoundedWeights::run;
/// The magnitudes of a run's levels add up to no more, so no sum of products leaves 32 bits.
constexpr int greatest_total = INT32_MAX / (2 * static_cast<int>(RoundedWeights::input_steps) + 1);

/// For so many outputs that are `gap` apart.
template <std::size_t outputs>
[[gnu::always_inline]] inline void add_run(const std::int16_t* inputs, const std::int16_t* levels,
                                           const double* steps, std::size_t gap, double* scores) {
  std::int32_t sums[outputs] = {};
  for (std::size_t j = 0; j < run_size; ++j) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < outputs; ++k) sums[k] += inputs[j] * levels[k * gap * run_size + j];
  }
  for (std::size_t k = 0; k < outputs; ++k)
    scores[k * gap] += sums[k] * steps[k * gap] * (1 / RoundedWeights::input_steps);
}

/// Many outputs' weights come from memory, which delivers four long streams fastest.
SHAPEJIT_VECTORIZED void add_runs(const std::int16_t* inputs, const std::int16_t* levels,
                                  const double* steps, std::size_t outputs, double* scores) {
  const std::size_t quarter = outputs / 4;
  for (std::size_t k = 0; k < quarter; ++k)
    add_run<4>(inputs, levels + k * run_size, steps + k, quarter, scores + k);
  for (std::size_t k = 4 * quarter; k < outputs; ++k)
    add_run<1>(inputs, levels + k * run_size, steps + k, 0, scores + k);
}

SHAPEJIT_VECTORIZED int total_of(const std::int16_t* levels) {
  int total = 0;
  for (std::size_t j = 0; j < run_size; ++j) total += std::abs(levels[j]);
  return total;
}

/// Scoring one series reads all levels once. With many outputs, small pages would hold that up.
std::vector<std::int16_t> room_for_levels(std::size_t count) {
  std::vector<std::int16_t> levels;
  levels.reserve(count);
  ask_for_huge_pages(levels.data(), count * sizeof(std::int16_t));
  return levels;
}

/// Returns the step.
SHAPEJIT_VECTORIZED double round_run(std::span<const double> weights, std::int16_t* levels) {
  constexpr std::size_t lanes = 8;
  double totals[lanes] = {};
  double peaks[lanes] = {};
  for (std::size_t j = 0; j < weights.size(); j += lanes) {
    for (std::size_t lane = 0; lane < std::min(lanes, weights.size() - j); ++lane) {
      totals[lane] += std::abs(weights[j + lane]);
      peaks[lane] = std::max(peaks[lane], std::abs(weights[j + lane]));
    }
  }
  double total = 0;
  for (const double part : totals) total += part;
  const double step =
      std::max({total / (greatest_total - run_size), std::ranges::max(peaks) / 32'000,
                std::numeric_limits<double>::min()});
  const double inverse = 1 / step;
  for (std::size_t j = 0; j < weights.size(); ++j)
    levels[j] = nearest_short_level(static_cast<float>(weights[j] * inverse));
  return step;
}

}  // namespace

RoundedWeights::RoundedWeights(const Matrix& weights)
    : outputs_(weights.rows()),
      columns_(weights.columns()),
      steps_(outputs_ * divide_up(columns_, run)),
      levels_(room_for_levels(steps_.size() * run)) {
  levels_.resize(steps_.size() * run);
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const auto rest = weights.row(i % outputs_).subspan(i / outputs_ * run);
    steps_[i] = round_run(rest.first(std::min(run, rest.size())), &levels_[i * run]);
  }
}

RoundedWeights::RoundedWeights(std::size_t outputs, std::size_t columns, std::vector<double> steps,
                               std::vector<std::int16_t> levels)
    : outputs_(outputs),
      columns_(columns),
      steps_(std::move(steps)),
      levels_(room_for_levels(levels.size())) {
  const std::vector<std::int16_t> given = std::move(levels);
  levels_.assign(given.begin(), given.end());
  if (outputs == 0 || steps_.size() % outputs != 0 ||
      steps_.size() / outputs != divide_up(columns, run) || levels_.size() != steps_.size() * run)
    reject("the model has the wrong number of rounded weights");
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    if (total_of(&levels_[i * run]) > greatest_total)
      reject("the model has rounded weights that are too large");
    for (std::size_t j = columns - i / outputs * run; j < run; ++j) {
      if (levels_[i * run + j] != 0) reject("the model has rounded weights without a feature");
    }
  }
}

Matrix RoundedWeights::expanded() const {
  Matrix weights(outputs_, columns_);
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    const auto rest = weights.row(i % outputs_).subspan(i / outputs_ * run);
    std::ranges::transform(std::span(&levels_[i * run], std::min(run, rest.size())), rest.begin(),
                           [step = steps_[i]](std::int16_t level) { return level * step; });
  }
  return weights;
}

void RoundedWeights::add_scores(std::size_t first, const std::int16_t* inputs,
                                double* scores) const {
  add_runs(inputs, &levels_[first * outputs_], &steps_[first / run * outputs_], outputs_, scores);
}

}  // namespace shapejit::model
