#pragma once

#include <vector>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"

namespace shapejit::prune {

/// Orthogonal least squares: takes, one at a time, the group of neighbouring columns that most
/// lowers the squared error to the targets plus a ridge's, whose alpha is `penalty` for each row.
/// The columns are roughly standardized, and the targets have a row for each output. `barred` has
/// an entry for each group. Returns `count` of those that it does not mark, in the order in which
/// they were taken.
std::vector<std::size_t> select_groups(const Stage& stage, const linalg::Mat<float>& features,
                                       const std::vector<bool>& barred,
                                       const linalg::Mat<float>& targets, std::size_t count,
                                       float penalty);

}  // namespace shapejit::prune
