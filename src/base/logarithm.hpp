#pragma once

#include <bit>
#include <cstdint>

namespace shapejit {

/// log₂ of a positive, normal number, to within 3e-6. It uses only the basic operations, so it
/// vectorizes, and has the same bits with every C library and CPU.
[[gnu::always_inline]] inline float binary_logarithm(float x) {
  // The mantissa goes from √½ to √2.
  const std::int32_t exponent = (std::bit_cast<std::int32_t>(x) - 0x3f3504f3) >> 23;
  const auto mantissa = std::bit_cast<float>(std::bit_cast<std::int32_t>(x) - exponent * (1 << 23));
  const float ratio = (mantissa - 1) / (mantissa + 1);
  const float square = ratio * ratio;
  return static_cast<float>(exponent) +
         ratio * (2.8853901F + square * (0.9614708F + square * 0.5989740F));
}

}  // namespace shapejit
