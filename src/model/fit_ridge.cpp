#include "model/fit_ridge.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "model/exact_ridge.hpp"
#include "model/iterative_ridge.hpp"
#include "model/memory_budget.hpp"
#include "model/scaling.hpp"
#include "model/stored_features.hpp"
#include "transform/features.hpp"

namespace shapejit::model {
namespace {

/// With more series and more features than this, the iterative solver is the faster one.
constexpr std::size_t most_for_exact_ridge = 4096;
/// With fewer series than this, too few can be held out for it.
constexpr std::size_t least_for_iterative_ridge = 500;

struct RidgeShape {
  std::size_t rows;
  std::size_t columns;
  std::size_t targets;
};

/// A bound on the shapelets and on their copies for the kernels.
std::uint64_t transform_bytes(const ShapeletTransform& transform) {
  std::uint64_t bytes = 0;
  for (const Shapelet& shapelet : transform.shapelets()) {
    bytes += 2 * sizeof(Shapelet) + 3 * sizeof(double) * shapelet.values.size();
  }
  return bytes;
}

/// The memory of an iterative fit beside its resident blocks.
std::uint64_t iterative_bytes(const RidgeShape& shape, const SolverSizes& sizes,
                              std::size_t lanes) {
  const auto [rows, columns, targets] = shape;
  return std::max(StoredFeatures::producing_bytes(rows, columns),
                  sizes.bytes(rows, columns, targets) +
                      StoredFeatures::pass_bytes(rows, columns, sizes.product_width(), lanes));
}

/// Spends the memory first on the solver, then on a lane for each thread, and last on the features.
RidgeFit fit_iteratively(const Engine& engine, const ShapeletTransform& transform,
                         SeriesBatch series, const RidgeProblem& problem, const RidgeShape& shape,
                         const MemoryBudget& budget) {
  const RunOptions& run = engine.run_options();
  const auto [rows, columns, targets] = shape;
  const std::uint64_t one_lane = StoredFeatures::pass_bytes(
      rows, columns, SolverSizes::within(UINT64_MAX, rows, columns, targets).product_width(), 1);
  const SolverSizes sizes = SolverSizes::within(budget.bytes() - std::min(budget.bytes(), one_lane),
                                                rows, columns, targets);
  StoragePlan plan{.lanes = run.threads};
  while (plan.lanes > 1 && iterative_bytes(shape, sizes, plan.lanes) > budget.bytes()) --plan.lanes;
  plan.resident_blocks = (budget.bytes() - iterative_bytes(shape, sizes, plan.lanes)) /
                         StoredFeatures::block_bytes(rows, columns);
  const std::uint64_t unused = unused_memory();
  plan.spare_memory = run.memory_limit == 0 ? 0 : unused - std::min(unused, budget.bytes());

  StoredFeatures features(Stage(run, "transform"), rows, columns, plan,
                          [&](const Stage& stage, std::size_t first, Dense<double> block) {
                            compute_features(engine.with(stage.options()), transform,
                                             series.subspan(first, block.rows), block.values());
                          });
  return fit_iterative_ridge(Stage(run, "ridge"), features, problem, sizes);
}

}  // namespace

RidgeFit fit_ridge(const Engine& engine, const ShapeletTransform& transform, SeriesBatch series,
                   RidgeProblem& problem, const HeldBeside& beside) {
  const RunOptions& run = engine.run_options();
  const RidgeShape shape{series.size(), transform.feature_count(), problem.targets.columns()};
  const auto [rows, columns, targets] = shape;
  MemoryBudget budget(run, series);
  const std::uint64_t for_transform = transform_bytes(transform);
  const std::uint64_t for_model = for_transform + (2 * targets + 3) * columns * sizeof(double);
  budget.set_aside(for_transform + beside.bytes + beside.models * for_model);
  const std::uint64_t for_exact = exact_ridge_bytes(rows, columns, targets, run.threads);
  const std::uint64_t for_iterative =
      rows < least_for_iterative_ridge
          ? UINT64_MAX
          : iterative_bytes(shape, SolverSizes::within(0, rows, columns, targets), 1);
  const bool prefers_exact = std::min(rows, columns) <= most_for_exact_ridge;
  budget.require(prefers_exact ? std::min(for_exact, for_iterative) : for_iterative,
                 fmt::format("fitting {} series with {} features", rows, columns));
  problem.noise_levels = noise_levels(transform, series);

  if (prefers_exact && for_exact <= budget.bytes()) {
    const DenseBuffer<double> features(rows, columns);
    compute_features(engine, transform, series, features.values());
    return fit_exact_ridge(Stage(run, "ridge"), features, problem);
  }
  if (prefers_exact && run.memory_limit == 0) {
    warn(run, Warning::Kind::system,
         fmt::format(
             "the exact ridge solver needs {} of memory, but there is {}; the iterative one "
             "is used, whose weights differ slightly",
             format_byte_size(budget.limit_for(for_exact)), format_byte_size(budget.limit())));
  }
  return fit_iteratively(engine, transform, series, problem, shape, budget);
}

}  // namespace shapejit::model
