#include "ridge/alpha_search.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "base/fail.hpp"

namespace shapejit::ridge {
namespace {

/// Beyond this, alpha is lost in the rounding of the Gram matrix, or the matrix in that of alpha.
constexpr int farthest_rung = 48;
/// The share of the error that a step must save. A weak signal gains little from any alpha, and
/// needs a great one, so the way up is the easier.
constexpr double least_gain_down = 1e-2;
constexpr double least_gain_up = 1e-4;

}  // namespace

// Without pow(), which may round differently on another machine.
double alpha_at(double unit, int rung) {
  return std::ldexp(rung % 2 == 0 ? unit : unit * std::numbers::sqrt2, (3 * rung) >> 1);
}

double search_alpha(double unit, Rungs rungs, const ErrorsOf& errors_of) {
  std::map<int, double, std::greater<>> errors;
  const auto try_rungs = [&](int first, int stride, std::size_t count) {
    std::vector<double> alphas(count);
    for (int i = 0; double& alpha : alphas) alpha = alpha_at(unit, first + stride * i++);
    for (int i = 0; const double error : errors_of(alphas))
      errors[first + stride * i++] = std::isnan(error) ? INFINITY : error;
  };
  const int stride = rungs.stride;
  try_rungs(rungs.highest, -stride, rungs.count());
  while (true) {
    const auto [best, least] =
        *std::ranges::min_element(errors, {}, [](const auto& entry) { return entry.second; });
    const auto goes_on = [&, best = best, least = least](int step, double gain) {
      return std::abs(best) < farthest_rung && !errors.contains(best + step) &&
             (std::isinf(least) ? step > 0 : least < (1 - gain) * errors.at(best - step));
    };
    if (goes_on(stride, least_gain_up)) {
      try_rungs(best + stride, stride, rungs.further);
    } else if (goes_on(-stride, least_gain_down)) {
      try_rungs(best - stride, -stride, rungs.further);
    } else if (std::isinf(least)) {
      fail("ridge has no solution for any alpha");
    } else {
      return alpha_at(unit, best);
    }
  }
}

}  // namespace shapejit::ridge
