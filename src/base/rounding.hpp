#pragma once

#include <bit>
#include <cstdint>

// std::rint, without the library call that baseline x86-64 needs for it. Adding 1.5 · 2^(mantissa
// bits) leaves the rounded value in the low bits.
namespace shapejit {

/// For |x| below 2^51.
inline std::int64_t nearest_level(double x) {
  return static_cast<std::int64_t>((x + 0x1.8p52) - 0x1.8p52);
}

/// For |x| below 2^15.
[[gnu::always_inline]] inline std::int16_t nearest_short_level(float x) {
  return static_cast<std::int16_t>(std::bit_cast<std::int32_t>(x + 0x1.8p23F));
}

}  // namespace shapejit
