#pragma once

#include "kernels/abi.hpp"
#include "kernels/signature.hpp"

namespace shapejit::kernels::reference {

/// The routines of the family pool8 or pool16 in plain scalar code, for any length and channels.
/// They define every bit, and run where the system forbids executable memory.
const Kernel& pool_kernel(Family family);

}  // namespace shapejit::kernels::reference
