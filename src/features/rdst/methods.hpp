#pragma once

#include "block/method.hpp"
#include "rdst/rdst_block.hpp"

namespace shapejit::detail {

const Method& rdst_method();
/// RDST on the series, on its difference and on its periodogram.
const Method& ensemble_method();

}  // namespace shapejit::detail
