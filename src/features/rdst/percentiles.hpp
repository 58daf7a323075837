#pragma once

#include <array>
#include <span>

namespace shapejit::detail {

/// Two linearly interpolated percentiles, the lower first. Reorders the values.
template <class Real>
std::array<double, 2> percentiles_of(std::span<Real> values, std::array<double, 2> percentiles);

}  // namespace shapejit::detail
