#include "transform/kernel_set.hpp"

#include "base/report.hpp"
#include "jit/kernel_store.hpp"

namespace shapejit::detail {

std::vector<kernels::Signature> signatures_for(std::size_t length, bool single, bool multivariate) {
  using enum kernels::Family;
  std::vector<kernels::Signature> signatures;
  for (const kernels::Family family : {direct, refine, screen16, screen32}) {
    if (single && family == screen32) continue;
    signatures.push_back(kernels::Signature::of(family, single, length, multivariate));
  }
  return signatures;
}

KernelSet::KernelSet(const Engine& engine, const TransformPlan& plan)
    : vector_bits_(jit::KernelStore::of(engine).target().vector_bits) {
  jit::KernelStore& store = jit::KernelStore::of(engine);
  for (const std::size_t length : plan.lengths) {
    const std::uint64_t compiled = store.statistics().kernels_compiled;
    by_length_.push_back(store.load(signatures_for(length, plan.single(), plan.multivariate()),
                                    engine.run_options()));
    if (store.statistics().kernels_compiled != compiled) {
      report_progress(
          engine.run_options(), "compiling",
          static_cast<double>(by_length_.size()) / static_cast<double>(plan.lengths.size()));
    }
  }
}

}  // namespace shapejit::detail
