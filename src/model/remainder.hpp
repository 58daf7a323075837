#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "block/feature_set.hpp"

// Measuring a training series as if it were new: without the prototypes and the shapelets that were
// taken from it, or from what is held out with it. A series matches its own shapelet perfectly,
// which would make it look stranger than a new one.
namespace shapejit::model {

/// Pairs of a training series and the place of something that was taken from it, ascending.
using PlacesByRow = std::vector<std::pair<std::size_t, std::size_t>>;

/// The series that gave the shapelets of some ascending columns, with the places among those.
PlacesByRow sources_of(const detail::FeatureSet& set, std::span<const std::uint32_t> columns);
/// So many bytes: 0 at the places of these series, and 255 elsewhere.
std::vector<std::uint8_t> mask_without(const PlacesByRow& places, std::size_t count,
                                       std::span<const std::size_t> rows);

class Remainder {
 public:
  /// Takes masks. If that of the columns leaves too few to go by, all are used.
  Remainder(std::vector<std::uint8_t> prototypes, std::vector<std::uint8_t> columns);

  /// To the nearest prototype that is left, scaled up to all columns. Infinite if none is left.
  double distance(std::span<const std::uint8_t> bytes,
                  std::span<const std::uint8_t> prototypes) const;

 private:
  std::vector<std::uint8_t> prototypes_;
  std::vector<std::uint8_t> columns_;
  double scale_ = 1;
};

}  // namespace shapejit::model
