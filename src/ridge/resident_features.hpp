#pragma once

#include "ridge/feature_block.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::ridge {

/// Standardized features in memory, in blocks so small that each is packed while it is in the
/// cache.
class ResidentFeatures {
 public:
  /// Sets the means and the scales of `linear`.
  ResidentFeatures(const Stage& stage, std::size_t columns, const RidgeProblem& problem,
                   const Producer& produce, LinearModel& linear);

  static std::uint64_t bytes(std::size_t rows, std::size_t columns);

  /// Some values of a row, from a column on.
  void read(Index row, Index first, std::span<float> values) const;
  /// coefficients · features, where `coefficients` has a column for each series.
  Mat<float> combine(const Stage& stage, const In<float>& coefficients) const;

 private:
  Index columns_;
  Mat<float> storage_;
  std::vector<FeatureBlock::Conversion> conversions_;       ///< Of each block.
  std::vector<std::pair<const float*, std::size_t>> rows_;  ///< The values and the block of each.
};

}  // namespace shapejit::ridge
