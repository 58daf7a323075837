#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace shapejit::ridge {

/// Alphas are rungs of a ladder without ends: rung r is a unit times 2^(1.5·r).
double alpha_at(double unit, int rung);

/// The rungs that are tried first, and how the search goes on from them.
struct Rungs {
  int lowest;
  int highest;
  int stride;
  int further;  ///< How many are tried at a time beyond an end.

  constexpr std::size_t count() const { return (highest - lowest) / stride + 1; }
};
/// For solvers to which one more alpha costs little.
inline constexpr Rungs many_rungs{-12, 5, 1, 4};
/// For those to which it costs a factorization.
inline constexpr Rungs few_rungs{-2, 0, 2, 1};

/// The held-out error of each alpha, which is infinite where rounding allows no solution.
using ErrorsOf = std::function<std::vector<double>(std::span<const double> alphas)>;

/// The alpha with the least error. While that is at an end of those tried, and the error still
/// falls there, the search goes on. Throws Error if no alpha has a solution.
double search_alpha(double unit, Rungs rungs, const ErrorsOf& errors_of);

}  // namespace shapejit::ridge
