#include "model/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/round_up.hpp"
#include "base/vectorized.hpp"

namespace shapejit::model {
namespace {

constexpr std::size_t sum_lanes = 8;
/// Columns whose slopes stay in the cache while several rows use them.
constexpr std::size_t cached_columns = 512;
constexpr std::size_t rows_per_task = 8;

/// Some columns of a scorer.
struct Columns {
  std::size_t count;
  const double* means;
  const double* factors;
  Bound<double> bound;
  const double* slopes;
  std::size_t stride;  ///< From the slopes of one output to those of the next.
};

/// The first outputs turn the features into inputs on their way, while their sums wait anyway.
template <std::size_t outputs, bool is_first>
[[gnu::always_inline]] inline void add_products(double* __restrict row, const Columns& own,
                                                double* scores) {
  const std::size_t count = own.count;
  const Bound<double> bound = own.bound;
  const double* __restrict means = own.means;
  const double* __restrict factors = own.factors;
  double sums[outputs][sum_lanes] = {};
  std::size_t j = 0;
  for (; j + sum_lanes <= count; j += sum_lanes) {
    if constexpr (is_first) {
#pragma omp simd
      for (std::size_t lane = 0; lane < sum_lanes; ++lane)
        row[j + lane] = bound((row[j + lane] - means[j + lane]) * factors[j + lane]);
    }
#pragma GCC unroll 4
    for (std::size_t k = 0; k < outputs; ++k) {
#pragma omp simd
      for (std::size_t lane = 0; lane < sum_lanes; ++lane)
        sums[k][lane] += row[j + lane] * own.slopes[k * own.stride + j + lane];
    }
  }
  for (std::size_t at = j; is_first && at < count; ++at)
    row[at] = bound((row[at] - means[at]) * factors[at]);
  for (std::size_t k = 0; k < outputs; ++k) {
    double total = 0;
    for (const double sum : sums[k]) total += sum;
    for (std::size_t rest = j; rest < count; ++rest)
      total += row[rest] * own.slopes[k * own.stride + rest];
    scores[k] += total;
  }
}

/// Adds the part of one series' scores that comes from some columns.
SHAPEJIT_VECTORIZED void add_scores(double* row, Columns own, std::size_t outputs, double* scores) {
  std::size_t k = (outputs - 1) % 4 + 1;
  if (k == 1) add_products<1, true>(row, own, scores);
  if (k == 2) add_products<2, true>(row, own, scores);
  if (k == 3) add_products<3, true>(row, own, scores);
  if (k == 4) add_products<4, true>(row, own, scores);
  for (const double* slopes = own.slopes; k < outputs; k += 4) {
    own.slopes = slopes + k * own.stride;
    add_products<4, false>(row, own, scores + k);
  }
}

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

/// Enough rows to keep every thread busy between two barriers, and few enough to stay in the cache.
std::size_t rows_per_block(const RunOptions& run, SeriesBatch series, std::size_t row_bytes,
                           const std::function<std::uint64_t()>& held_bytes) {
  constexpr std::size_t bytes_per_thread = 8 << 20;
  const std::size_t wanted =
      std::min(series.size(), run.threads * std::max<std::size_t>(bytes_per_thread / row_bytes, 1));
  // Asking the system for its memory takes longer than predicting one series.
  if (run.memory_limit == 0 && wanted * row_bytes <= 2 * bytes_per_thread) return wanted;
  const MemoryBudget budget(run, series);
  const std::uint64_t result_bytes = held_bytes();
  budget.require(result_bytes + row_bytes, "predicting");
  return std::clamp<std::size_t>((budget.bytes() - result_bytes) / 2 / row_bytes, 1, wanted);
}

}  // namespace

Scorer::Scorer(const LinearModel& linear, std::size_t outputs, std::size_t features)
    : slopes_(linear.weights),
      means_(linear.means),
      factors_(features, 1),
      bound_(linear.bound),
      intercepts_(linear.intercepts) {
  if (slopes_.rows() != outputs || slopes_.columns() != features) {
    reject("the linear model has {} x {} weights, but needs {} x {}", slopes_.rows(),
           slopes_.columns(), outputs, features);
  }
  if (intercepts_.size() != outputs) {
    reject("the linear model has {} intercepts, but needs {}", intercepts_.size(), outputs);
  }
  if (means_.size() != features || linear.scales.size() != features) {
    reject("the linear model has {} means and {} scales, but needs {} of each", means_.size(),
           linear.scales.size(), features);
  }
  if (!std::ranges::all_of(linear.scales, [](double scale) { return scale > 0; })) {
    reject("the linear model has a scale that is not positive");
  }
  if (linear.bound != 0 && !(linear.bound >= 1e-3 && linear.bound <= 1e9))
    reject("the linear model has the bound {}; it must be 0, or from 1e-3 to 1e9", linear.bound);
  for (std::size_t j = 0; linear.bound > 0 && j < features; ++j) factors_[j] /= linear.scales[j];
  for (std::size_t k = 0; linear.bound == 0 && k < outputs; ++k) {
    for (std::size_t j = 0; j < features; ++j) slopes_(k, j) /= linear.scales[j];
  }
  if (!all_finite(slopes_.values()) || !all_finite(means_) || !all_finite(factors_) ||
      !all_finite(linear.scales) || !all_finite(intercepts_) || !std::isfinite(linear.alpha)) {
    reject("the linear model has a number that is not finite");
  }
}

std::vector<double> Scorer::inputs(std::span<const double> features) const {
  std::vector<double> all(features.begin(), features.end());
  for (std::size_t j = 0; j < all.size(); ++j) all[j] = input(j, all[j]);
  return all;
}

void Scorer::score(double* features, std::size_t rows, double* scores) const {
  const std::size_t columns = slopes_.columns();
  for (std::size_t i = 0; i < rows; ++i)
    std::ranges::copy(intercepts_, scores + i * slopes_.rows());
  for (std::size_t first = 0; first < columns; first += cached_columns) {
    for (std::size_t i = 0; i < rows; ++i) {
      add_scores(features + i * columns + first,
                 {std::min(cached_columns, columns - first), &means_[first], &factors_[first],
                  bound_, &slopes_.row(0)[first], columns},
                 slopes_.rows(), scores + i * slopes_.rows());
    }
  }
}

Matrix Scorer::score(const Engine& engine, const Stage& stage, const detail::FeatureSet& set,
                     SeriesBatch series, const Visitor& visit) const {
  if (series.empty()) return {0, slopes_.rows()};
  const std::size_t columns = slopes_.columns();
  const Pieces blocks(
      series.size(),
      rows_per_block(engine.run_options(), series, (columns + 1) * sizeof(double), [&] {
        // Without a limit, the budget has counted the model with the rest of the process.
        const std::uint64_t model =
            engine.run_options().memory_limit == 0
                ? 0
                : set.bytes() + (2 * slopes_.rows() + 5) * columns * sizeof(double);
        return model + 2 * series.size() * slopes_.rows() * sizeof(double);
      }));
  Matrix scores(series.size(), slopes_.rows());
  Buffer<double> buffer;
  double* features = buffer.reserve(blocks.largest() * columns);
  ask_for_huge_pages(features, blocks.largest() * columns * sizeof(double));
  for (std::size_t block = 0; block < blocks.count(); ++block) {
    const Stage step = stage.step(block, blocks.count());
    set.compute(engine, step.part(0, 0.9), series, blocks.first(block), blocks.size(block),
                {features, columns});
    for (std::size_t i = 0; visit && i < blocks.size(block); ++i)
      visit({features + i * columns, columns});
    const Pieces tasks(blocks.size(block), std::max(rows_per_task, (1 << 16) / (columns + 1)));
    step.part(0.9, 1).for_each(tasks.count(), [&](std::size_t task, unsigned) {
      score(features + tasks.first(task) * columns, tasks.size(task),
            &scores(blocks.first(block) + tasks.first(task), 0));
    });
  }
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    if (!all_finite(scores.row(i))) {
      reject("{}: its values are so far from the training data that its score overflows",
             place_of(i));
    }
  }
  return scores;
}

}  // namespace shapejit::model
