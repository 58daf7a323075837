#include "model/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "base/buffer.hpp"
#include "base/fail.hpp"
#include "base/memory_budget.hpp"
#include "base/round_up.hpp"
#include "base/vectorized.hpp"
#include "forest/forest.hpp"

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
SHAPEJIT_VECTORIZED void add_columns(double* row, Columns own, std::size_t outputs,
                                     double* scores) {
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

SHAPEJIT_VECTORIZED void round_inputs(const float* features, const float* means,
                                      const float* factors, Bound<float> bound, std::size_t count,
                                      std::int16_t* __restrict levels) {
  for (std::size_t j = 0; j < count; ++j)
    levels[j] = Scorer::level_of(features[j], means[j], factors[j], bound);
}

bool all_finite(const auto& values) {
  // Unlike a test of each value, this sum is vectorized. Only NaN and infinity make it other than
  // 0.
  using Value = std::ranges::range_value_t<decltype(values)>;
  const Value* const first = values.data();
  const std::size_t count = values.size();
  Value sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < count; ++i) sum += first[i] * 0;
  return sum == 0;
}

/// Enough rows to keep every thread busy between two barriers, and few enough to stay in the cache.
std::size_t rows_per_block(const RunOptions& run, SeriesBatch series, std::size_t row_bytes,
                           const std::function<std::uint64_t()>& held_bytes) {
  constexpr std::size_t bytes_per_thread = 4 << 20;
  const std::size_t wanted =
      std::min(series.size(), run.threads * std::max<std::size_t>(bytes_per_thread / row_bytes, 1));
  // Asking the system for its memory takes longer than predicting one series.
  if (run.memory_limit == 0 && wanted * row_bytes <= 4 * bytes_per_thread) return wanted;
  const MemoryBudget budget(run, series);
  const std::uint64_t result_bytes = held_bytes();
  budget.require(result_bytes + row_bytes, "predicting");
  return std::clamp<std::size_t>((budget.bytes() - result_bytes) / 2 / row_bytes, 1, wanted);
}

}  // namespace

Scorer::Scorer(std::shared_ptr<const Head> head, std::size_t outputs, std::size_t features)
    : head_(std::move(head)),
      outputs_(outputs),
      factors_(features, 1),
      bound_(head_->linear.bound),
      narrow_bound_(head_->linear.bound * RoundedWeights::input_steps) {
  if (const auto& trees = head_->forest) {
    if (trees->score_count() != outputs || trees->columns() != features) {
      reject("the trees give {} scores from {} features, but must give {} from {}",
             trees->score_count(), trees->columns(), outputs, features);
    }
    return;
  }
  const auto& [weights, intercepts, means, scales, alpha, bound] = head_->linear;
  if (weights.rows() != outputs || weights.columns() != features) {
    reject("the linear model has {} x {} weights, but needs {} x {}", weights.rows(),
           weights.columns(), outputs, features);
  }
  if (intercepts.size() != outputs)
    reject("the linear model has {} intercepts, but needs {}", intercepts.size(), outputs);
  if (means.size() != features || scales.size() != features) {
    reject("the linear model has {} means and {} scales, but needs {} of each", means.size(),
           scales.size(), features);
  }
  if (!std::ranges::all_of(scales, [](double scale) { return scale > 0; }))
    reject("the linear model has a scale that is not positive");
  if (bound != 0 && (std::isnan(bound) || bound < 1e-3 || bound > 1e9))
    reject("the linear model has the bound {}; it must be 0, or from 1e-3 to 1e9", bound);
  if (bound == 0) scaled_weights_ = weights;
  if (bound > 0) std::ranges::transform(scales, factors_.begin(), [](double x) { return 1 / x; });
  for (std::size_t k = 0; k < scaled_weights_.rows(); ++k) {
    for (std::size_t j = 0; j < features; ++j) scaled_weights_(k, j) /= scales[j];
  }
  if (head_->rounded) {
    if (bound == 0 || bound > 3) reject("rounded weights cannot have the bound {}", bound);
    narrow_means_.assign(means.begin(), means.end());
    narrow_factors_.resize(features);
    std::ranges::transform(factors_, narrow_factors_.begin(), [](double factor) {
      return static_cast<float>(factor * RoundedWeights::input_steps);
    });
  }
  if (!all_finite((bound > 0 ? weights : scaled_weights_).values()) || !all_finite(means) ||
      !all_finite(factors_) || !all_finite(scales) || !all_finite(intercepts) ||
      !all_finite(narrow_means_) || !all_finite(narrow_factors_) || !std::isfinite(alpha)) {
    reject("the linear model has a number that is not finite");
  }
}

std::vector<double> Scorer::inputs(std::span<const double> features) const {
  std::vector<double> all(features.size());
  if (!head_->rounded) {
    const double* means = head_->linear.means.data();
    for (std::size_t j = 0; j < all.size(); ++j)
      all[j] = bound_((features[j] - means[j]) * factors_[j]);
    return all;
  }
  const std::vector<float> narrow(features.begin(), features.end());
  std::vector<std::int16_t> levels(all.size());
  round_inputs(narrow.data(), narrow_means_.data(), narrow_factors_.data(), narrow_bound_,
               levels.size(), levels.data());
  for (std::size_t j = 0; j < all.size(); ++j) all[j] = levels[j] / RoundedWeights::input_steps;
  return all;
}

void Scorer::add_scores(double* features, std::size_t rows, double* scores) const {
  const std::size_t columns = factors_.size();
  const std::size_t outputs = head_->linear.intercepts.size();
  for (std::size_t first = 0; first < columns; first += cached_columns) {
    for (std::size_t i = 0; i < rows; ++i) {
      add_columns(features + i * columns + first,
                  {std::min(cached_columns, columns - first), &head_->linear.means[first],
                   &factors_[first], bound_, &slopes(0)[first], columns},
                  outputs, scores + i * outputs);
    }
  }
}

void Scorer::add_scores(const float* features, std::size_t rows, double* scores) const {
  if (head_->forest) {
    head_->forest->predict(features, rows, scores);
    return;
  }
  const std::size_t columns = factors_.size();
  // What is left over in a last, short run meets weights of 0.
  alignas(64) std::array<std::int16_t, RoundedWeights::run> levels{};
  for (std::size_t first = 0; first < columns; first += levels.size()) {
    for (std::size_t i = 0; i < rows; ++i) {
      const std::size_t next = i + 1 < rows ? (i + 1) * columns + first : first + levels.size();
      if (next + levels.size() <= rows * columns) fetch_row(features + next, levels.size());
      round_inputs(features + i * columns + first, &narrow_means_[first], &narrow_factors_[first],
                   narrow_bound_, std::min(levels.size(), columns - first), levels.data());
      head_->rounded->add_scores(first, levels.data(),
                                 scores + i * head_->linear.intercepts.size());
    }
  }
}

template <class Feature>
Matrix Scorer::score_as(const Engine& engine, const Stage& stage, const detail::FeatureSet& set,
                        SeriesBatch series, const Visitor& visit, const Tap& tap) const {
  const std::vector<double>& intercepts = head_->linear.intercepts;
  if (series.empty()) return {0, outputs_};
  const std::size_t columns = factors_.size();
  const Pieces blocks(
      series.size(),
      rows_per_block(engine.run_options(), series, (columns + 1) * sizeof(Feature), [&] {
        // Without a limit, the budget has counted the model with the rest of the process.
        const std::uint64_t model =
            engine.run_options().memory_limit == 0
                ? 0
                : set.bytes() + (2 * intercepts.size() + 5) * columns * sizeof(double);
        return model + 2 * series.size() * outputs_ * sizeof(double);
      }));
  Matrix scores(series.size(), outputs_);
  for (std::size_t i = 0; i < scores.rows(); ++i) std::ranges::copy(intercepts, &scores(i, 0));
  Buffer<Feature> buffer;
  Feature* features = buffer.reserve(blocks.largest() * columns);
  ask_for_huge_pages(features, blocks.largest() * columns * sizeof(Feature));
  for (std::size_t block = 0; block < blocks.count(); ++block) {
    const Stage step = stage.step(block, blocks.count());
    set.compute(engine, step.part(0, 0.9), series, blocks.first(block), blocks.size(block),
                {features, columns});
    for (std::size_t i = 0; visit && i < blocks.size(block); ++i)
      visit(std::vector<double>(features + i * columns, features + (i + 1) * columns));
    const Pieces tasks(blocks.size(block), std::max(rows_per_task, (1 << 16) / (columns + 1)));
    step.part(0.9, 1).for_each(tasks.count(), [&](std::size_t task, unsigned) {
      for (std::size_t i = tasks.first(task); tap && i < tasks.first(task + 1); ++i)
        tap(blocks.first(block) + i, features + i * columns);
      add_scores(features + tasks.first(task) * columns, tasks.size(task),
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

Matrix Scorer::score(const Engine& engine, const Stage& stage, const detail::FeatureSet& set,
                     SeriesBatch series, const Visitor& visit, const Tap& tap) const {
  return head_->rounded || head_->forest ? score_as<float>(engine, stage, set, series, visit, tap)
                                         : score_as<double>(engine, stage, set, series, visit, tap);
}

}  // namespace shapejit::model
