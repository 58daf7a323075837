#pragma once

#include <cstddef>
#include <cstdint>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::ridge {

/// Ridge in float64. `features` has a row for each series, and is overwritten.
RidgeFit fit_exact_ridge(const Stage& stage, const Out<double>& features,
                         const RidgeProblem& problem);

/// The most memory that this takes, the features included.
std::uint64_t exact_ridge_bytes(const RidgeProblem& problem, std::size_t columns);

}  // namespace shapejit::ridge
