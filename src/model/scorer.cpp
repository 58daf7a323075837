#include "model/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "model/memory_budget.hpp"
#include "transform/features.hpp"

namespace shapejit::model {
namespace {

constexpr std::size_t sum_lanes = 8;
/// Columns whose slopes stay in the cache while several rows use them.
constexpr std::size_t cached_columns = 512;
constexpr std::size_t rows_per_task = 8;

template <std::size_t outputs>
[[gnu::always_inline]] inline void add_products(const double* row, Dense<const double> slopes,
                                                double* scores) {
  double sums[outputs][sum_lanes] = {};
  std::size_t j = 0;
  for (; j + sum_lanes <= slopes.columns; j += sum_lanes) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < outputs; ++k) {
#pragma omp simd
      for (std::size_t lane = 0; lane < sum_lanes; ++lane) {
        sums[k][lane] += row[j + lane] * slopes(k, j + lane);
      }
    }
  }
  for (std::size_t k = 0; k < outputs; ++k) {
    double total = 0;
    for (const double sum : sums[k]) total += sum;
    for (std::size_t rest = j; rest < slopes.columns; ++rest) total += row[rest] * slopes(k, rest);
    scores[k] += total;
  }
}

SHAPEJIT_VECTORIZED void add_scores(Dense<double> features, const double* __restrict means,
                                    Dense<const double> slopes, Dense<double> scores) {
  for (std::size_t i = 0; i < features.rows; ++i) {
    double* row = features.row(i);
    for (std::size_t j = 0; j < features.columns; ++j) row[j] -= means[j];
    std::size_t k = 0;
    for (; k + 4 <= slopes.rows; k += 4)
      add_products<4>(row, slopes.row_range(k, 4), &scores(i, k));
    for (; k < slopes.rows; ++k) add_products<1>(row, slopes.row_range(k, 1), &scores(i, k));
  }
}

bool all_finite(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

/// Enough rows to keep every thread busy between two barriers, and few enough to stay in the cache.
std::size_t rows_per_block(const RunOptions& run, SeriesBatch series, std::size_t row_bytes,
                           std::size_t result_bytes) {
  constexpr std::size_t bytes_per_thread = 8 << 20;
  const std::size_t wanted =
      std::min(series.size(), run.threads * std::max<std::size_t>(bytes_per_thread / row_bytes, 1));
  // Asking the system for its memory takes longer than predicting one series.
  if (run.memory_limit == 0 && wanted * row_bytes <= 2 * bytes_per_thread) return wanted;
  const MemoryBudget budget(run, series);
  budget.require(result_bytes + row_bytes, "predicting");
  return std::clamp<std::size_t>((budget.bytes() - result_bytes) / 2 / row_bytes, 1, wanted);
}

}  // namespace

Scorer::Scorer(const LinearModel& linear, std::size_t outputs, std::size_t features)
    : slopes_(linear.weights), means_(linear.means), intercepts_(linear.intercepts) {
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
  for (std::size_t k = 0; k < outputs; ++k) {
    for (std::size_t j = 0; j < features; ++j) slopes_(k, j) /= linear.scales[j];
  }
  if (!all_finite(slopes_.values()) || !all_finite(means_) || !all_finite(linear.scales) ||
      !all_finite(intercepts_) || !std::isfinite(linear.alpha)) {
    reject("the linear model has a number that is not finite");
  }
}

void Scorer::score(Dense<double> features, Dense<double> scores) const {
  for (std::size_t i = 0; i < scores.rows; ++i) std::ranges::copy(intercepts_, scores.row(i));
  for (std::size_t first = 0; first < features.columns; first += cached_columns) {
    const std::size_t count = std::min(cached_columns, features.columns - first);
    add_scores(features.column_range(first, count), &means_[first],
               dense(slopes_).column_range(first, count), scores);
  }
}

Matrix Scorer::score(const Engine& engine, const Stage& stage, const ShapeletTransform& transform,
                     SeriesBatch series) const {
  if (series.empty()) return {0, slopes_.rows()};
  const std::size_t columns = slopes_.columns();
  const Pieces blocks(series.size(),
                      rows_per_block(engine.run_options(), series, (columns + 1) * sizeof(double),
                                     2 * series.size() * slopes_.rows() * sizeof(double)));
  Matrix scores(series.size(), slopes_.rows());
  const DenseBuffer<double> buffer(blocks.largest(), columns);
  for (std::size_t block = 0; block < blocks.count(); ++block) {
    const Stage step = stage.step(block, blocks.count());
    const Dense<double> features = buffer.row_range(0, blocks.size(block));
    compute_features(engine.with(step.part(0, 0.9).options()), transform,
                     blocks.part_of(series, block), features.values());
    const Dense<double> results = blocks.rows_of(dense(scores), block);
    const Pieces tasks(features.rows, std::max(rows_per_task, (1 << 16) / (columns + 1)));
    step.part(0.9, 1).for_each(tasks.count(), [&](std::size_t task, unsigned) {
      score(tasks.rows_of(features, task), tasks.rows_of(results, task));
    });
  }
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    if (!all_finite(scores.row(i))) {
      reject("series {}: its values are so far from the training data that its score overflows", i);
    }
  }
  return scores;
}

Explanation Scorer::explain(const Engine& engine, const ShapeletTransform& transform,
                            SeriesView series, std::size_t output, double sign) const {
  const TransformParts& parts = transform.parts();
  std::vector<double> features(slopes_.columns());
  compute_features(engine, transform, {&series, 1}, features);

  Explanation explanation{.baseline = sign * intercepts_[output]};
  const std::size_t length = std::max(series.length(), parts.min_length);
  for (std::size_t i = 0; i < parts.shapelets.size(); ++i) {
    const std::size_t first = ShapeletTransform::features_per_shapelet * i;
    const std::size_t windows =
        parts.phase_invariance ? length : length - parts.shapelets[i].span() + 1;
    const auto whole = [&](double feature) {
      if (parts.normalize_output) feature *= static_cast<double>(windows);
      return static_cast<std::size_t>(std::llround(feature));
    };
    Contribution contribution{.shapelet = i,
                              .distance = features[first],
                              .position = whole(features[first + 1]),
                              .count = whole(features[first + 2])};
    for (std::size_t j = first; j < first + ShapeletTransform::features_per_shapelet; ++j) {
      contribution.score += sign * slopes_(output, j) * (features[j] - means_[j]);
    }
    explanation.contributions.push_back(contribution);
  }
  sort_strongest_first(explanation.contributions);

  Matrix scores(1, slopes_.rows());
  score({features.data(), 1, features.size()}, dense(scores));
  explanation.score = sign * scores(0, output);
  return explanation;
}

void sort_strongest_first(std::vector<Contribution>& contributions) {
  std::ranges::stable_sort(contributions, std::greater(),
                           [](const Contribution& part) { return std::abs(part.score); });
}

}  // namespace shapejit::model
