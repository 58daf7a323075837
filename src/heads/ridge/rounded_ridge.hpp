#pragma once

#include "ridge/ridge.hpp"

namespace shapejit::ridge {

/// Ridge on a Gram matrix of features that are rounded to 16 bits, or on an estimate of it where
/// that is cheaper. Alpha has the least held-out error among those that it tries.
RidgeFit fit_rounded_ridge(const RunOptions& run, std::size_t columns, const RidgeProblem& problem,
                           const Producer& produce);

/// The most memory that this takes, the features included.
std::uint64_t rounded_ridge_bytes(const RidgeProblem& problem, std::size_t columns);
/// In multiply-adds of float64, or what takes as long.
double rounded_ridge_cost(std::size_t rows, std::size_t columns, std::size_t targets);

}  // namespace shapejit::ridge
