#include "shapejit/warmup.hpp"

#include <algorithm>
#include <set>

#include "base/report.hpp"
#include "jit/kernel_store.hpp"

namespace shapejit {

EngineStatistics warm_up_kernels(const Engine& engine, std::span<const unsigned> ids,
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

}  // namespace shapejit
