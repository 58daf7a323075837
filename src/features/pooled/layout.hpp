#pragma once

#include "base/random.hpp"
#include "pooled/parts.hpp"

namespace shapejit::pooled {

/// Everything but the shapelets themselves, for series of about so many points. Panels that share
/// their windows follow each other.
std::vector<Panel> lay_out_panels(std::span<const Kind> kinds, std::size_t panel_size,
                                  std::size_t channels, std::size_t points, Random random);

}  // namespace shapejit::pooled
