#include "series/evidence.hpp"

#include <bit>
#include <numeric>

namespace shapejit::series {

std::uint64_t logarithm_of(std::uint64_t count) {
  const int whole = std::bit_width(count | 1) - 1;
  return Evidence::per_bit * whole + (count * Evidence::per_bit >> whole) % Evidence::per_bit;
}

Evidence::Evidence(std::span<const Symbols> all) : surprises_(symbol_count * symbol_count) {
  // Each pair has been seen half a time before.
  std::vector<std::uint64_t> halves(surprises_.size(), 1);
  for (const Symbols symbols : all) {
    for (std::size_t t = 1; t < symbols.size(); ++t) halves[index_of(symbols, t)] += 2;
  }
  for (std::size_t before = 0; before < symbol_count; ++before) {
    const std::span row = std::span(halves).subspan(before * symbol_count, symbol_count);
    const std::uint64_t total = logarithm_of(std::reduce(row.begin(), row.end()));
    for (std::size_t next = 0; next < symbol_count; ++next)
      surprises_[before * symbol_count + next] =
          next == before ? 0 : total - logarithm_of(row[next]);
  }
}

Symbols Evidence::enough_of(Symbols symbols, std::uint64_t needed) const {
  std::uint64_t sum = 0;
  for (std::size_t t = 1; t < symbols.size(); ++t) {
    sum += at(symbols, t);
    if (sum >= needed) return symbols.first(t + 1);
  }
  return {};
}

}  // namespace shapejit::series
