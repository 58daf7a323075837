#include <algorithm>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "ridge/exact_ridge.hpp"
#include "ridge/iterative_ridge.hpp"
#include "ridge/scaling.hpp"
#include "ridge/stored_features.hpp"

namespace shapejit::ridge {
namespace {

/// With more series and more features than this, the iterative solver is the faster one.
constexpr std::size_t most_for_exact_ridge = 4096;

struct RidgeShape {
  std::size_t rows;
  std::size_t columns;
  std::size_t targets;
};

/// The memory of an iterative fit beside its resident blocks.
std::uint64_t iterative_bytes(const RidgeShape& shape, const SolverSizes& sizes,
                              std::size_t lanes) {
  const auto [rows, columns, targets] = shape;
  return std::max(StoredFeatures::producing_bytes(rows, columns),
                  sizes.bytes(rows, columns, targets) +
                      StoredFeatures::pass_bytes(rows, columns, sizes.product_width(), lanes));
}

/// Spends the memory first on the solver, then on a lane for each thread, and last on the features.
RidgeFit fit_iteratively(const RunOptions& run, const MemoryBudget& budget, const RidgeShape& shape,
                         const RidgeProblem& problem, const Producer& produce) {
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

  StoredFeatures features(Stage(run, "transform"), rows, columns, plan, produce);
  return fit_iterative_ridge(Stage(run, "ridge"), features, problem, sizes);
}

}  // namespace

RidgeFit fit_ridge(const RunOptions& run, const MemoryBudget& budget, std::size_t columns,
                   const RidgeProblem& problem, const Producer& produce) {
  const std::size_t rows = problem.targets.rows();
  const std::size_t targets = problem.targets.columns();
  const RidgeShape shape{rows, columns, targets};
  const std::uint64_t for_exact = exact_ridge_bytes(rows, columns, targets, run.threads);
  const std::uint64_t for_iterative =
      rows < least_for_iterative_ridge
          ? UINT64_MAX
          : iterative_bytes(shape, SolverSizes::within(0, rows, columns, targets), 1);
  const bool prefers_exact = std::min(rows, columns) <= most_for_exact_ridge;
  budget.require(prefers_exact ? std::min(for_exact, for_iterative) : for_iterative,
                 fmt::format("fitting {} series with {} features", rows, columns));

  if (prefers_exact && for_exact <= budget.bytes()) {
    Mat<double> features = large_matrix<double>(rows, columns);
    produce(Stage(run, "transform"), 0, rows, features.data());
    return fit_exact_ridge(Stage(run, "ridge"), features, problem);
  }
  if (prefers_exact && run.memory_limit == 0) {
    warn(run, Warning::Kind::system,
         compose("the exact ridge solver needs {} of memory, but there is {}; the iterative one "
                 "is used, whose weights differ slightly",
                 format_byte_size(budget.limit_for(for_exact)), format_byte_size(budget.limit())));
  }
  return fit_iteratively(run, budget, shape, problem, produce);
}

RidgeFit fit_remote_ridge(const RunOptions& run, const MemoryBudget& budget, std::size_t columns,
                          const RidgeProblem& problem, const SourceMaker& make_source) {
  const std::size_t rows = problem.targets.rows();
  const std::size_t targets = problem.targets.columns();
  const auto sizes = SolverSizes::within(budget.bytes(), rows, columns, targets);
  budget.require(sizes.bytes(rows, columns, targets), "the solver, on the client,");
  return fit_iterative_ridge(Stage(run, "ridge"), *make_source(sizes.product_width()), problem,
                             sizes);
}

}  // namespace shapejit::ridge
