#pragma once

#include <string>
#include <vector>

#include "kernels/abi.hpp"
#include "kernels/signature.hpp"
#include "kernels/target.hpp"

namespace shapejit::kernels {

struct EntryPoint {
  std::string name;
  std::size_t index;  ///< Into Kernel::entries.
};

std::vector<EntryPoint> entry_points_of(const Signature& signature);

/// A relocatable object with the signature's routines, which needs no other symbol. The target is
/// of this machine's architecture.
std::string compile(const Signature& signature, const Target& target);

/// The same code as LLVM IR, for any architecture.
std::string ir_text(const Signature& signature, const Target& target);

/// Everything that compile()'s result depends on.
std::string identity_of(const Signature& signature, const Target& target);

}  // namespace shapejit::kernels
