#pragma once

#include <optional>

#include "ridge/feature_block.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::ridge {

/// The bounded and standardized features Z in memory, in blocks so small that each is packed while
/// it is in the cache.
class ResidentFeatures {
 public:
  /// Sets the means and the scales of `linear`.
  ResidentFeatures(const Stage& stage, std::size_t columns, const RidgeProblem& problem,
                   const Producer& produce, LinearModel& linear);

  /// Of the bounded features.
  const Standardization& standardization() const { return standardization_; }

  /// With products of `width` rows.
  static std::uint64_t bytes(std::size_t rows, std::size_t columns, std::size_t width);

  /// The upper triangle of Z·Zᵀ. With `folded` below the number of features it is an unbiased
  /// estimate: the features are first added up, with random signs, to that many columns.
  Mat<double> gram(const Stage& stage, Index folded) const;
  /// coefficients · Z
  Mat<float> combine(const Stage& stage, const In<float>& coefficients) const;
  /// coefficients · Z · Zᵀ
  Mat<double> times_gram(const Stage& stage, const In<float>& coefficients) const;

 private:
  /// Gives `use` the index of each strip, its first column, and that part of coefficients · Z.
  void for_each_strip(const Stage& stage, const In<float>& coefficients,
                      const std::function<void(Index, Index, const In<float>&)>& use) const;

  Index columns_;
  Pieces pieces_;
  Pieces strips_;
  PaddedRows<Level> storage_;
  Standardization standardization_;
  std::optional<LevelScale> scale_;
  std::vector<StandardizedBlock> blocks_;
};

}  // namespace shapejit::ridge
