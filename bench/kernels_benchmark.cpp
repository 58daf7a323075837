// Terms a second, where a term is one |a − b| of the definition.
#include <benchmark/benchmark.h>

#include <numeric>

#include "kernels/target.hpp"
#include "rdst/features.hpp"
#include "rdst/tile.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/warmup.hpp"
#include "support/rdst_plan.hpp"

namespace shapejit {
namespace {

void count_terms(benchmark::State& state, double terms) {
  state.counters["terms"] =
      benchmark::Counter(terms, benchmark::Counter::kIsIterationInvariantRate);
}

/// Generated series, and a transform that was fitted on others like them.
struct Problem {
  Problem(const Engine& engine, const TransformOptions& options, std::size_t count,
          std::size_t length, std::size_t channels = 1)
      : data(generate_cbf(count, length, channels, 1)),
        series(data.series()),
        transform(ShapeletTransform::fit(engine, generate_cbf(1000, length, channels, 0).series(),
                                         {}, options)) {}

  Dataset data;
  std::vector<SeriesView> series;
  ShapeletTransform transform;
};

void time_transform(benchmark::State& state, const Engine& engine, const Problem& problem) {
  std::vector<double> features(problem.series.size() * problem.transform.feature_count());
  for ([[maybe_unused]] auto iteration : state) {
    compute_features(engine, test::plan_of(problem.transform), problem.series,
                     {features.data(), problem.transform.feature_count()});
  }
  std::size_t terms = 0;
  for (const Shapelet& shapelet : problem.transform.shapelets()) {
    terms += (problem.series[0].length() - shapelet.span() + 1) * shapelet.values.size();
  }
  count_terms(state, static_cast<double>(terms * problem.series.size()));
}

/// The whole transform in each precision, on each level that this machine can run.
void whole(benchmark::State& state) {
  const kernels::Target target = kernels::runnable_targets().at(state.range(1));
  const auto precision = static_cast<Precision>(state.range(0));
  state.SetLabel(std::string(to_string(precision)) + " " + target.level);
  const Engine engine({.cpu = target.level}, {.threads = 1});
  time_transform(state, engine, Problem(engine, {.precision = precision}, 32, 512));
}
BENCHMARK(whole)->ArgsProduct(
    {{1, 2, 3},
     benchmark::CreateDenseRange(0, static_cast<int>(kernels::runnable_targets().size()) - 1, 1)});

/// One case, and then each size ten times as large.
void scaling(benchmark::State& state) {
  const Engine engine({}, {.threads = 1});
  const TransformOptions options{.max_shapelets = static_cast<std::size_t>(state.range(2))};
  time_transform(state, engine,
                 Problem(engine, options, state.range(0), state.range(1), state.range(3)));
}
BENCHMARK(scaling)
    ->ArgNames({"series", "length", "shapelets", "channels"})
    ->Args({32, 128, 10'000, 1})
    ->Args({320, 128, 10'000, 1})
    ->Args({32, 1280, 10'000, 1})
    ->Args({4, 12'800, 10'000, 1})
    ->Args({32, 128, 100'000, 1})
    ->Args({32, 128, 10'000, 10});

void long_with_prime_dilations(benchmark::State& state) {
  const Engine engine({}, {.threads = 1});
  time_transform(state, engine, Problem(engine, {.use_prime_dilations = true}, 4, 12'800));
}
BENCHMARK(long_with_prime_dilations);

/// An inner loop alone, on windows in the first-level cache: the ceiling of a whole transform.
void inner_loop(benchmark::State& state, bool screen) {
  constexpr std::size_t windows = 256;
  const Engine engine({}, {.threads = 1});
  const Problem problem(engine, {.proba_normalization = 1}, 1, windows + 10);
  const auto& plan = test::plan_of(problem.transform);
  const detail::KernelSet kernel_set(engine, plan);
  const detail::Panel& panel = plan.panels[0];
  detail::Tile<double> tile(plan, kernel_set);
  tile.load(problem.series[0]);
  tile.move_to(plan.groups[0], 0);
  tile.terms.channels = panel.channels.data();
  tile.terms.channel_count = 1;
  tile.make_values(panel);
  tile.make_cells<std::int16_t>(panel);

  std::vector<std::uint32_t> every(windows);
  std::iota(every.begin(), every.end(), 0);
  Buffer<double> output;
  kernels::Distances distances{output.reserve(16 * (windows + kernels::array_padding))};
  kernels::Estimates estimates{output.data()};
  const kernels::Kernel& kernel =
      kernel_set.get(plan.groups[0], screen ? kernels::Family::screen16 : kernels::Family::direct);
  for ([[maybe_unused]] auto iteration : state) {
    if (screen) {
      kernel(kernels::routines::estimate_normalized, tile.terms, tile.windows, tile.cells,
             {every.data(), every.data(), windows},
             {plan.screen<std::int16_t>().panels.data(), kernels::panel_width}, estimates);
    } else {
      kernel(kernels::routines::profile, tile.terms, tile.windows, tile.values,
             {plan.exact<double>().values.data()}, {0, 1}, distances);
    }
  }
  const std::size_t shapelets =
      screen ? kernels::shapelets_in(kernels::Layout::wide, kernel_set.vector_bits(), 16) : 1;
  count_terms(state, static_cast<double>(windows * plan.groups[0].length * shapelets));
}
BENCHMARK_CAPTURE(inner_loop, direct_float64, false);
BENCHMARK_CAPTURE(inner_loop, screen16, true);

/// Compiling and linking all kernels of a model, with no cache.
void compiling(benchmark::State& state) {
  const Problem problem(
      Engine(), {.max_shapelets = 1, .shapelet_lengths = {static_cast<double>(state.range(0))}}, 1,
      256, state.range(1));
  for ([[maybe_unused]] auto iteration : state)
    warm_up(Engine({.use_cache = false}), problem.transform);
}
BENCHMARK(compiling)
    ->ArgNames({"length", "channels"})
    ->ArgsProduct({{11, 16, 199}, {1, 100}})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace shapejit

BENCHMARK_MAIN();
