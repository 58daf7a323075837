#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "series/traces.hpp"

namespace shapejit::series {

/// How unlikely it is that two series have the same symbols by chance, in sixteenths of a bit. It
/// learns which symbol follows which in the data, so flat stretches, padding, ramps and what is
/// common in quantized data count for little or nothing.
class Evidence {
 public:
  static constexpr std::uint64_t per_bit = 16;

  explicit Evidence(std::span<const Symbols> all);

  /// Of the symbol at `t`, which is not the first.
  std::uint64_t at(Symbols symbols, std::size_t t) const {
    return surprises_[index_of(symbols, t)];
  }
  /// The shortest beginning that has so much, or else nothing.
  Symbols enough_of(Symbols symbols, std::uint64_t needed) const;

 private:
  static std::size_t index_of(Symbols symbols, std::size_t t) {
    return symbols[t - 1] % symbol_count * symbol_count + symbols[t] % symbol_count;
  }

  std::vector<std::uint16_t> surprises_;
};

/// In the same unit, and close enough. It has the same bits everywhere.
std::uint64_t logarithm_of(std::uint64_t count);

}  // namespace shapejit::series
