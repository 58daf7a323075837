#pragma once

#include <cstddef>

namespace shapejit {

constexpr std::size_t divide_up(std::size_t total, std::size_t divisor) {
  return (total + divisor - 1) / divisor;
}

constexpr std::size_t round_up(std::size_t size, std::size_t multiple) {
  return divide_up(size, multiple) * multiple;
}

}  // namespace shapejit
