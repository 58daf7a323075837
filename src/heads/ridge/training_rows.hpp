#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "ridge/ridge.hpp"

namespace shapejit::ridge {

/// The series of a problem as the solvers take them, whatever the scale of their weights.
struct TrainingRows {
  explicit TrainingRows(const RidgeProblem& problem);

  std::vector<double> weights;  ///< The positive ones have a mean of 1.
  double total_weight = 0;
  double given_unit = 1;  ///< What a weight of 1 was in the problem.
  bool is_weighted = false;
  double distinct_share = 1;
  /// What can be held out: only series with a weight, and never all of them.
  std::vector<std::size_t> alone;
  std::vector<HoldOut> sets;

  /// Where the search for alpha starts: what one series, with its copies, adds to the Gram matrix.
  double alpha_unit(std::size_t columns) const {
    return static_cast<double>(columns) / distinct_share;
  }
};

/// The most memory that some threads take, each with a matrix of a set's size by that and `more`.
std::uint64_t hold_out_bytes(const HoldOuts& hold_outs, std::size_t threads, std::size_t more,
                             std::size_t largest = SIZE_MAX);

/// Sets the held-out series of a fit: those whose row of `scores` is not NaN.
void keep_held_out(const Matrix& scores, RidgeFit& fit);

}  // namespace shapejit::ridge
