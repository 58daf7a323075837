#pragma once

#include <cstddef>
#include <cstdint>

#include "base/stage.hpp"
#include "linalg/matrix.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::ridge {

/// Ridge with the alpha of least leave-one-out error, as scikit-learn's StandardScaler and RidgeCV.
/// `features` has a row for each series, and is overwritten.
RidgeFit fit_exact_ridge(const Stage& stage, const Out<double>& features,
                         const RidgeProblem& problem);

/// The most memory that this takes, the features included.
std::uint64_t exact_ridge_bytes(std::size_t rows, std::size_t columns, std::size_t targets);

}  // namespace shapejit::ridge
