#include "shapejit/warmup.hpp"

#include <algorithm>
#include <set>

#include "base/fail.hpp"
#include "base/report.hpp"
#include "jit/kernel_store.hpp"
#include "shapejit/limits.hpp"
#include "transform/kernel_set.hpp"
#include "transform/lengths.hpp"

namespace shapejit {
namespace {

using SignatureSet = std::set<kernels::Signature>;

void add_signatures(SignatureSet& wanted, std::span<const std::size_t> lengths, bool single,
                    bool multivariate) {
  const auto signatures = detail::signatures_for(lengths, single, multivariate);
  wanted.insert(signatures.begin(), signatures.end());
}

EngineStatistics warm_up_signatures(const Engine& engine, const SignatureSet& wanted,
                                    std::span<const std::string> cpus) {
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
    for (const kernels::Signature& signature : wanted) {
      store.fill_cache(signature, target, cpus.empty(), engine.run_options());
      report_progress(engine.run_options(), "compiling", ++done / total);
    }
  }
  const EngineStatistics after = store.statistics();
  return {after.kernels_compiled - before.kernels_compiled,
          after.kernels_loaded - before.kernels_loaded, after.cache_faults - before.cache_faults,
          after.compile_seconds - before.compile_seconds};
}

}  // namespace

EngineStatistics warm_up(const Engine& engine, const TransformOptions& options,
                         std::span<const std::string> cpus) {
  options.validate();
  const auto is_fraction = [](double length) { return length < 1; };
  const auto& bounds = options.shapelet_lengths_bounds;
  if (!options.min_length && (std::ranges::any_of(options.shapelet_lengths, is_fraction) ||
                              (bounds && std::ranges::any_of(*bounds, is_fraction)))) {
    reject("to warm up for lengths that are fractions, give min_length, the length of the series");
  }
  const auto lengths =
      requested_lengths(options, options.min_length.value_or(limits::max_series_length));
  SignatureSet wanted;
  for (const bool single : {false, true}) {
    if (options.precision != Precision::automatic &&
        single == (options.precision == Precision::float64)) {
      continue;
    }
    for (const bool multivariate : {false, true})
      add_signatures(wanted, lengths, single, multivariate);
  }
  return warm_up_signatures(engine, wanted, cpus);
}

EngineStatistics warm_up(const Engine& engine, const ShapeletTransform& transform,
                         std::span<const std::string> cpus) {
  const detail::TransformPlan& plan = detail::TransformPlan::of(transform);
  SignatureSet wanted;
  add_signatures(wanted, plan.lengths, plan.single(), plan.multivariate());
  return warm_up_signatures(engine, wanted, cpus);
}

}  // namespace shapejit
