#pragma once

#include <vector>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"

namespace shapejit::prune {

/// Orthogonal least squares: takes, one at a time, the group of `width` neighbouring columns that
/// most lowers the squared error to the targets. The columns are roughly standardized, and the
/// targets have a row for each output. Returns `count` ascending indices of groups.
std::vector<std::size_t> select_groups(const Stage& stage, const linalg::Mat<float>& features,
                                       std::size_t width, const linalg::Mat<float>& targets,
                                       std::size_t count);

}  // namespace shapejit::prune
