#pragma once

#include "block/method.hpp"

namespace shapejit::stacked {

/// The pooled model and a few cheap members that err elsewhere. docs/stacked.md defines them.
const detail::Method& method();

}  // namespace shapejit::stacked
