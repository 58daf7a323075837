#pragma once

#include "block/method.hpp"
#include "pooled/parts.hpp"

namespace shapejit::pooled {

const detail::Method& method();

}  // namespace shapejit::pooled
