#pragma once

#include <cstdint>

namespace shapejit::detail {

/// std::rint for |x| below 2^51, without the library call that baseline x86-64 needs for it.
inline std::int64_t nearest_level(double x) {
  return static_cast<std::int64_t>((x + 0x1.8p52) - 0x1.8p52);
}

}  // namespace shapejit::detail
