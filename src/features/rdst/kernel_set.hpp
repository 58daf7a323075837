#pragma once

#include <span>
#include <vector>

#include "kernels/abi.hpp"
#include "kernels/signature.hpp"
#include "rdst/plan.hpp"
#include "shapejit/engine.hpp"

namespace shapejit::detail {

/// The kernels that shapelets need, length after length and in the order of kernels::Family.
std::vector<kernels::Signature> signatures_for(std::span<const std::size_t> lengths, bool single,
                                               bool multivariate);

std::vector<unsigned> ids_of(std::span<const kernels::Signature> signatures);

/// The loaded kernels of one plan.
class KernelSet {
 public:
  KernelSet(const Engine& engine, const TransformPlan& plan);

  /// False where the system forbids executable memory.
  bool available() const { return !kernels_.empty(); }
  unsigned vector_bits() const { return vector_bits_; }
  const kernels::Kernel& get(const Group& group, kernels::Family family) const {
    return *kernels_[group.length_index * families_ + static_cast<std::size_t>(family)];
  }

 private:
  std::vector<const kernels::Kernel*> kernels_;
  std::size_t families_;
  unsigned vector_bits_;
};

}  // namespace shapejit::detail
