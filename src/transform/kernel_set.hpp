#pragma once

#include <span>
#include <vector>

#include "kernels/abi.hpp"
#include "kernels/signature.hpp"
#include "shapejit/engine.hpp"
#include "transform/plan.hpp"

namespace shapejit::detail {

/// The kernels that shapelets of one length need, in the order of kernels::Family.
std::vector<kernels::Signature> signatures_for(std::size_t length, bool single, bool multivariate);

/// The loaded kernels of one plan.
class KernelSet {
 public:
  KernelSet(const Engine& engine, const TransformPlan& plan);

  /// False where the system forbids executable memory.
  bool available() const { return !by_length_.front().empty(); }
  unsigned vector_bits() const { return vector_bits_; }
  const kernels::Kernel& get(const Group& group, kernels::Family family) const {
    return by_length_[group.length_index][static_cast<std::size_t>(family)];
  }

 private:
  std::vector<std::vector<kernels::Kernel>> by_length_;
  unsigned vector_bits_;
};

}  // namespace shapejit::detail
