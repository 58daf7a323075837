#include <algorithm>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "ridge/davidson.hpp"
#include "ridge/exact_ridge.hpp"
#include "ridge/iterative_ridge.hpp"
#include "ridge/rounded_ridge.hpp"
#include "ridge/stored_features.hpp"
#include "ridge/streamed_ridge.hpp"

namespace shapejit::ridge {
namespace {

struct RidgeShape {
  RidgeShape(const RidgeProblem& problem, std::size_t width)
      : rows(problem.targets.rows()),
        columns(width),
        targets(problem.targets.columns()),
        trials(trial_count(problem)),
        has_classes(problem.bound == bound_for_classes) {}

  std::size_t rows;
  std::size_t columns;
  std::size_t targets;
  std::size_t trials;
  bool has_classes;

  /// Bytes are too coarse for a number, which can be nearly free of noise, and for so few features
  /// that their errors do not average out. Half of the series must do for the moments.
  Packing packing() const {
    return has_classes && columns >= 4096 && rows >= 4096 ? Packing::paired : Packing::plain;
  }

  SolverSizes sizes_within(std::uint64_t bytes) const {
    return SolverSizes::within(bytes, rows, columns, targets, trials);
  }
};

/// The memory of an iterative fit beside its resident blocks.
std::uint64_t iterative_bytes(const RidgeShape& shape, const SolverSizes& sizes,
                              std::size_t lanes) {
  const auto [rows, columns, targets, trials, has_classes] = shape;
  return std::max(StoredFeatures::producing_bytes(rows, columns),
                  sizes.bytes(rows, columns, targets) +
                      StoredFeatures::pass_bytes(rows, columns, sizes.product_width(), lanes));
}

/// With more than this in a scratch file, computing the features again is the better way.
constexpr std::uint64_t most_scratch_bytes = 4'000'000'000;

/// The series whose features a streamed fit keeps.
std::size_t streamed_sample_size(std::size_t columns) {
  return std::max<std::size_t>(most_scratch_bytes / 2 / (columns * sizeof(Level)), 10'000);
}

/// Spends the memory first on the solver, then on a lane for each thread, and last on the features.
/// Returns solve(features, sizes).
RidgeFit with_stored_features(const RunOptions& run, const MemoryBudget& budget,
                              const RidgeShape& shape, const Producer& produce, const auto& solve) {
  const auto [rows, columns, targets, trials, has_classes] = shape;
  const std::uint64_t one_lane =
      StoredFeatures::pass_bytes(rows, columns, shape.sizes_within(UINT64_MAX).product_width(), 1);
  const SolverSizes sizes = shape.sizes_within(budget.bytes() - std::min(budget.bytes(), one_lane));
  StoragePlan plan{.lanes = run.threads, .packing = shape.packing()};
  while (plan.lanes > 1 && iterative_bytes(shape, sizes, plan.lanes) > budget.bytes()) --plan.lanes;
  plan.resident_blocks =
      (budget.bytes() - std::min(budget.bytes(), iterative_bytes(shape, sizes, plan.lanes))) /
      StoredFeatures::block_bytes(rows, columns);
  const std::uint64_t unused = unused_memory();
  plan.spare_memory = run.memory_limit == 0 ? 0 : unused - std::min(unused, budget.bytes());

  StoredFeatures features(Stage(run, "transform"), rows, columns, plan, produce);
  return solve(features, sizes);
}

RidgeFit fit_streaming(const RunOptions& run, MemoryBudget budget, const RidgeShape& shape,
                       const RidgeProblem& problem, const Producer& produce) {
  const SampledProblem sampled(problem, streamed_sample_size(shape.columns));
  budget.set_aside(streaming_bytes(shape.rows, shape.columns, shape.targets, run.threads));
  return with_stored_features(
      run, budget, {sampled.problem, shape.columns}, produce.of_some(sampled.sample.rows),
      [&](FeatureSource& features, const SolverSizes& sizes) {
        return fit_streamed_ridge({run, "ridge"}, problem, produce, sampled, features, sizes);
      });
}

enum class Algorithm { exact, rounded, iterative, streamed };

struct Choice {
  Algorithm algorithm;
  std::uint64_t bytes;  ///< The least that it needs.
  double cost;          ///< In multiply-adds of float64, or what takes as long.
};

/// The algorithms that may be used, the best first. The costs are a fixed formula, so the choice is
/// the same on every CPU.
std::vector<Choice> choices_for(const RidgeShape& shape, const RidgeProblem& problem) {
  const auto [rows, columns, targets, trials, has_classes] = shape;
  const auto n = static_cast<double>(rows);
  const auto p = static_cast<double>(columns);
  const auto k = static_cast<double>(targets);
  const auto fits = static_cast<double>(trials + 1);
  const double edge = std::min(n, p);
  const double sample = std::min(n / 5, 2048.0);
  const Choice exact{Algorithm::exact, exact_ridge_bytes(problem, columns),
                     n * p * edge / 2 + edge * n * (4 * edge + 20 * k + 2000)};
  const Choice rounded{Algorithm::rounded, rounded_ridge_bytes(problem, columns),
                       rounded_ridge_cost(rows, columns, targets)};
  const std::uint64_t stored = rows * columns * sizeof(Level);
  std::vector<Choice> choices{
      {Algorithm::iterative,
       iterative_bytes(shape, shape.sizes_within(0), 1) + stored -
           std::min(stored, most_scratch_bytes),
       1e9 + n * p * (250 + 25 * k * fits / 2) + sample * sample * (p / 4 + fits * sample)}};
  if (RidgeShape kept = shape; stored > most_scratch_bytes) {
    kept.rows = std::min(rows, streamed_sample_size(columns));
    choices.push_back({Algorithm::streamed,
                       iterative_bytes(kept, kept.sizes_within(0), 1) +
                           streaming_bytes(rows, columns, targets, 1),
                       choices[0].cost});
  }
  if (problem.solver == Solver::exact) return {exact};
  if (problem.solver == Solver::iterative) return choices;
  if (rows < least_for_iterative_ridge) choices.clear();
  choices.insert(choices.begin(), exact);
  // Rounding would hide the smallest directions, which matter once the features are fewer than the
  // rows.
  if (rows <= columns) choices.push_back(rounded);
  std::ranges::stable_sort(choices, {}, &Choice::cost);
  return choices;
}

RidgeFit fit_with(const Choice& choice, RunOptions run, MemoryBudget budget,
                  const RidgeShape& shape, const RidgeProblem& problem, const Producer& produce) {
  run.threads = budget.threads_within(choice.bytes);
  budget.require(choice.bytes,
                 fmt::format("fitting {} series with {} features", shape.rows, shape.columns));
  if (choice.algorithm == Algorithm::rounded)
    return fit_rounded_ridge(run, shape.columns, problem, produce);
  if (choice.algorithm == Algorithm::streamed)
    return fit_streaming(run, budget, shape, problem, produce);
  if (choice.algorithm == Algorithm::iterative) {
    return with_stored_features(
        run, budget, shape, produce, [&](FeatureSource& features, const SolverSizes& sizes) {
          return fit_iterative_ridge({run, "ridge"}, features, problem, sizes);
        });
  }
  Mat<double> features = large_matrix<double>(shape.rows, shape.columns);
  produce.wide(Stage(run, "transform"), rows_from(0, shape.rows), features.data());
  return fit_exact_ridge(Stage(run, "ridge"), features, problem);
}

}  // namespace

Producer Producer::of_some(std::span<const std::size_t> rows) const {
  const auto through = [=]<class Feature>(const Writer<Feature>& write) -> Writer<Feature> {
    if (!write) return {};
    return
        [rows, &write](const Stage& stage, std::span<const std::size_t> places, Feature* features) {
          std::vector<std::size_t> own(places.size());
          std::ranges::transform(places, own.begin(), [&](std::size_t at) { return rows[at]; });
          write(stage, own, features);
        };
  };
  return {through(wide), through(narrow)};
}

RidgeFit fit_ridge(const RunOptions& run, const MemoryBudget& budget, std::size_t columns,
                   const RidgeProblem& problem, const Producer& produce) {
  const RidgeShape shape(problem, columns);
  const std::vector<Choice> choices = choices_for(shape, problem);
  // Memory goes to the solver first, so that its choice does not depend on the threads.
  const auto fits = [&](const Choice& choice) { return choice.bytes <= budget.bytes_alone(); };
  const auto fitting = std::ranges::find_if(choices, fits);
  if (fitting == choices.end())
    return fit_with(std::ranges::min(choices, {}, &Choice::bytes), run, budget, shape, problem,
                    produce);
  if (fitting != choices.begin() && run.memory_limit == 0) {
    warn(run, Warning::Kind::system,
         compose("the best ridge solver needs {} of memory, but there is {}; another is used, "
                 "whose weights differ slightly",
                 format_byte_size(budget.limit_for(choices[0].bytes)),
                 format_byte_size(budget.limit())));
  }
  try {
    return fit_with(*fitting, run, budget, shape, problem, produce);
  } catch (const NotConverged&) {
    const auto direct = std::find_if(fitting + 1, choices.end(), fits);
    if (direct == choices.end()) throw;
    return fit_with(*direct, run, budget, shape, problem, produce);
  }
}

RidgeFit fit_remote_ridge(const RunOptions& run, const MemoryBudget& budget, std::size_t columns,
                          const RidgeProblem& problem, const SourceMaker& make_source) {
  const RidgeShape shape(problem, columns);
  const SolverSizes sizes = shape.sizes_within(budget.bytes());
  budget.require(sizes.bytes(shape.rows, columns, shape.targets), "the solver, on the client,");
  return fit_iterative_ridge(Stage(run, "ridge"), *make_source(sizes.product_width()), problem,
                             sizes);
}

}  // namespace shapejit::ridge
