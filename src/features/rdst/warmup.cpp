#include "shapejit/warmup.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "jit/kernel_store.hpp"
#include "rdst/block.hpp"
#include "rdst/kernel_set.hpp"
#include "rdst/lengths.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {

EngineStatistics detail::warm_up_kernels(const Engine& engine, std::span<const unsigned> ids,
                                         std::span<const std::string> cpus) {
  const std::set wanted(ids.begin(), ids.end());
  jit::KernelStore& store = jit::KernelStore::of(engine);
  std::vector<kernels::Target> targets;
  for (const std::string& cpu : cpus) {
    kernels::Target target = kernels::target_named(cpu);
    if (std::ranges::find(targets, target) == targets.end()) targets.push_back(std::move(target));
  }
  if (cpus.empty()) targets.push_back(store.target());

  const EngineStatistics before = store.statistics();
  const auto total = static_cast<double>(targets.size() * wanted.size());
  double done = 0;
  for (const kernels::Target& target : targets) {
    for (const unsigned id : wanted) {
      store.fill_cache(kernels::Signature::with_id(id), target, cpus.empty(), engine.run_options());
      report_progress(engine.run_options(), "compiling", ++done / total);
    }
  }
  const EngineStatistics after = store.statistics();
  return {after.kernels_compiled - before.kernels_compiled,
          after.kernels_loaded - before.kernels_loaded, after.cache_faults - before.cache_faults,
          after.compile_seconds - before.compile_seconds};
}

std::vector<unsigned> detail::rdst_kernel_ids(const TransformOptions& options) {
  options.validate();
  const auto is_fraction = [](double length) { return length < 1; };
  const auto& bounds = options.shapelet_lengths_bounds;
  const std::size_t length = options.min_length.value_or(TransformOptions::median);
  if (length == TransformOptions::median &&
      (std::ranges::any_of(options.shapelet_lengths, is_fraction) ||
       (bounds && std::ranges::any_of(*bounds, is_fraction)))) {
    reject("to warm up for lengths that are fractions, give {}, the length of the series",
           option_named("min_length"));
  }
  const auto lengths = requested_lengths(options, std::min(length, limits::max_series_length));
  std::vector<kernels::Signature> wanted;
  for (const bool single : {false, true}) {
    if (options.precision != Precision::automatic &&
        single == (options.precision == Precision::float64)) {
      continue;
    }
    for (const bool multivariate : {false, true}) {
      std::ranges::copy(signatures_for(lengths, single, multivariate), std::back_inserter(wanted));
    }
  }
  return ids_of(wanted);
}

EngineStatistics warm_up(const Engine& engine, const TransformOptions& options,
                         std::span<const std::string> cpus) {
  return detail::warm_up_kernels(engine, detail::rdst_kernel_ids(options), cpus);
}

EngineStatistics warm_up(const Engine& engine, const ShapeletTransform& transform,
                         std::span<const std::string> cpus) {
  return detail::warm_up_kernels(engine, detail::rdst_block(transform)->kernel_ids(), cpus);
}

}  // namespace shapejit
