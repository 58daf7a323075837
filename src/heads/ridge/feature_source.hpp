#pragma once

#include <cstddef>
#include <span>

#include "ridge/feature_block.hpp"

namespace shapejit::ridge {

/// The most series whose scores a pass gives.
inline constexpr std::size_t most_held_out = 2048;

/// The training features, wherever their blocks are held. Each call is one pass: it applies the
/// function of FeatureBlock or StandardizedBlock with the same name to every block, with that
/// block's part of whatever has an entry for each series. Products are summed over the blocks.
class FeatureSource {
 public:
  FeatureSource() = default;
  FeatureSource(const FeatureSource&) = delete;
  FeatureSource& operator=(const FeatureSource&) = delete;
  virtual ~FeatureSource() = default;

  virtual ColumnMoments moments() = 0;

  /// Applies bound_feature_block() to every block. The moments are then those of its results.
  virtual void bound(const Stage& stage, const Standardization& standardization) = 0;

  /// `indices` ascend.
  virtual void gather(const Stage& stage, std::span<const std::size_t> indices,
                      Out<Level> result) = 0;

  virtual void combine(const Stage& stage, const Standardization& standardization,
                       const In<float>& coefficients, Out<float> result) = 0;

  virtual void project(const Stage& stage, const Standardization& standardization,
                       const In<float>& directions, Out<float> result) = 0;

  virtual void normal_product(const Stage& stage, const PassRows& series,
                              const PassDirections& directions, Out<float> result) = 0;
};

}  // namespace shapejit::ridge
