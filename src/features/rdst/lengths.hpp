#pragma once

#include <cstddef>
#include <vector>

#include "shapejit/options.hpp"

namespace shapejit {

/// The shapelet lengths that the options ask for, in points, for series of `min_length` points.
/// A length that is given twice is there twice. Some may exceed `min_length`.
std::vector<std::size_t> requested_lengths(const TransformOptions& options, std::size_t min_length);

}  // namespace shapejit
