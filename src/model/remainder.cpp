#include "model/remainder.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/vectorized.hpp"

namespace shapejit::model {
namespace {

SHAPEJIT_VECTORIZED int least_masked_distance(const std::uint8_t* bytes,
                                              const std::uint8_t* prototypes,
                                              std::span<const std::uint8_t> rows,
                                              std::span<const std::uint8_t> columns) {
  int least = INT32_MAX;
  for (std::size_t i = 0; i < rows.size(); ++i, prototypes += columns.size()) {
    if (rows[i] == 0) continue;
    int sum = 0;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const std::uint8_t own = bytes[j] & columns[j];
      const std::uint8_t other = prototypes[j] & columns[j];
      sum += std::abs(own - other);
    }
    least = std::min(least, sum);
  }
  return least;
}

}  // namespace

PlacesByRow sources_of(const detail::FeatureSet& set, std::span<const std::uint32_t> columns) {
  PlacesByRow all;
  std::size_t at = 0;
  for (std::size_t first = 0; const auto& [view, block] : set.blocks()) {
    const detail::ShapeletBlock* shapelets = block->shapelets();
    const std::size_t end = first + block->columns();
    std::optional<ShapeletOrigin> origin;
    for (std::size_t last = SIZE_MAX; at < columns.size() && columns[at] < end; ++at) {
      if (shapelets == nullptr) continue;
      const std::size_t index = (columns[at] - first) / shapelets->statistics().size();
      if (std::exchange(last, index) != index) origin = shapelets->shapelet(index).origin;
      if (origin) all.emplace_back(origin->series, at);
    }
    first = end;
  }
  std::ranges::sort(all);
  return all;
}

std::vector<std::uint8_t> mask_without(const PlacesByRow& places, std::size_t count,
                                       std::span<const std::size_t> rows) {
  std::vector<std::uint8_t> mask(count, 255);
  for (const std::size_t row : rows) {
    for (const auto& [own, place] :
         std::ranges::equal_range(places, row, {}, &PlacesByRow::value_type::first))
      mask[place] = 0;
  }
  return mask;
}

Remainder::Remainder(std::vector<std::uint8_t> prototypes, std::vector<std::uint8_t> columns)
    : prototypes_(std::move(prototypes)), columns_(std::move(columns)) {
  const std::size_t left = columns_.size() - std::ranges::count(columns_, 0);
  if (4 * left < columns_.size()) {
    std::ranges::fill(columns_, 255);
  } else {
    scale_ = static_cast<double>(columns_.size()) / static_cast<double>(left);
  }
}

double Remainder::distance(std::span<const std::uint8_t> bytes,
                           std::span<const std::uint8_t> prototypes) const {
  const int least = least_masked_distance(bytes.data(), prototypes.data(), prototypes_, columns_);
  return least == INT32_MAX ? HUGE_VAL : std::round(scale_ * least);
}

}  // namespace shapejit::model
