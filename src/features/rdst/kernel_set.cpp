#include "rdst/kernel_set.hpp"

#include <algorithm>

#include "jit/kernel_store.hpp"

namespace shapejit::detail {

std::vector<kernels::Signature> signatures_for(std::span<const std::size_t> lengths, bool single,
                                               bool multivariate) {
  using enum kernels::Family;
  std::vector<kernels::Signature> signatures;
  for (const std::size_t length : lengths) {
    for (const kernels::Family family : {direct, refine, screen16, screen32}) {
      if (single && family == screen32) continue;
      signatures.push_back(kernels::Signature::of(family, single, length, multivariate));
    }
  }
  return signatures;
}

std::vector<unsigned> ids_of(std::span<const kernels::Signature> signatures) {
  std::vector<unsigned> ids(signatures.size());
  std::ranges::transform(signatures, ids.begin(), &kernels::Signature::id);
  return ids;
}

KernelSet::KernelSet(const Engine& engine, const TransformPlan& plan)
    : kernels_(jit::KernelStore::of(engine).load(
          signatures_for(plan.lengths, plan.single(), plan.multivariate()), engine.run_options())),
      families_(kernels_.size() / plan.lengths.size()),
      vector_bits_(jit::KernelStore::of(engine).target().vector_bits) {}

}  // namespace shapejit::detail
