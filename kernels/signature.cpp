#include "kernels/signature.hpp"

#include <fmt/format.h>

#include <array>

namespace shapejit::kernels {

Signature Signature::of(Family family, bool float32, std::size_t length, bool multivariate) {
  const bool looped = length > max_unrolled_length;
  return {family, float32, static_cast<unsigned>(looped ? length % partial_sums : length), looped,
          multivariate};
}

unsigned Signature::id() const {
  return (unrolled * family_count + static_cast<unsigned>(family)) * 8 + 4 * float32 + 2 * looped +
         multivariate;
}

Signature Signature::with_id(unsigned id) {
  return {static_cast<Family>(id / 8 % family_count), (id & 4) != 0, id / 8 / family_count,
          (id & 2) != 0, (id & 1) != 0};
}

std::string Signature::name() const {
  constexpr std::array families{"direct", "refine", "screen16", "screen32", "pool8", "pool16"};
  return fmt::format("{}-{}-L{}{}-{}", families.at(static_cast<std::size_t>(family)),
                     float32 ? "f32" : "f64", looped ? "4n+" : "", unrolled,
                     multivariate ? "multivariate" : "univariate");
}

}  // namespace shapejit::kernels
