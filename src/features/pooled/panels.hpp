#pragma once

#include "base/buffer.hpp"
#include "kernels/abi.hpp"
#include "kernels/signature.hpp"
#include "pooled/parts.hpp"

namespace shapejit::pooled {

void check_parts(const Parts& parts);

kernels::Signature signature_of(const Panel& panel);
/// One for each panel: compiled, or else the scalar reference.
std::vector<const kernels::Kernel*> kernels_for(const Engine& engine,
                                                std::span<const Panel> panels);

/// A panel as the kernels read it. Unused lanes hold zeros.
class PackedPanel {
 public:
  explicit PackedPanel(const Panel& panel);
  kernels::PoolRows rows() const { return {bytes_.data()}; }

 private:
  AlignedVector<std::int16_t> bytes_;
};

}  // namespace shapejit::pooled
