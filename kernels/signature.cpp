#include "kernels/signature.hpp"

#include <fmt/core.h>

#include <array>

namespace shapejit::kernels {

Signature Signature::of(Family family, bool float32, std::size_t length, bool multivariate) {
  const bool looped = length > max_unrolled_length;
  return {family, float32, static_cast<unsigned>(looped ? length % partial_sums : length), looped,
          multivariate};
}

std::string Signature::name() const {
  constexpr std::array families{"direct", "refine", "screen16", "screen32"};
  return fmt::format("{}-{}-L{}{}-{}", families.at(static_cast<std::size_t>(family)),
                     float32 ? "f32" : "f64", looped ? "4n+" : "", unrolled,
                     multivariate ? "multivariate" : "univariate");
}

}  // namespace shapejit::kernels
