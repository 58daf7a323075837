#pragma once

#include <cstddef>
#include <cstdint>

#include "model/dense.hpp"
#include "model/ridge.hpp"
#include "model/stage.hpp"

namespace shapejit::model {

/// Ridge with the alpha of least leave-one-out error, as scikit-learn's StandardScaler and RidgeCV.
/// `features` has a row for each series, and is overwritten.
RidgeFit fit_exact_ridge(const Stage& stage, Dense<double> features, const RidgeProblem& problem);

/// The most memory that this takes, the features included.
std::uint64_t exact_ridge_bytes(std::size_t rows, std::size_t columns, std::size_t targets,
                                unsigned threads);

}  // namespace shapejit::model
