#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/round_up.hpp"
#include "base/stage.hpp"
#include "linalg/matrix.hpp"
#include "ridge/ridge.hpp"
#include "ridge/scaling.hpp"

// The features of some series as the iterative solver stores them, and its arithmetic on one such
// block. A block is a flat array of floats that describes itself: it can be written to a file, sent
// to another process or computed again, and it never changes.
//
// It holds the mean and the deviation of each column within the block, as doubles, and then the
// values standardized by those. So float32 loses nothing to the unit or the offset of a feature.
namespace shapejit::ridge {

/// The number of series for which a block is efficient: about 32 MB.
std::size_t rows_per_feature_block(std::size_t columns);

/// In floats.
std::size_t feature_block_size(std::size_t rows, std::size_t columns);

/// Writes feature_block_size() floats. There must be at least one row.
void pack_feature_block(const Stage& stage, const In<double>& features, std::span<float> block);

/// The mean and the population deviation of each column of some rows.
struct ColumnMoments {
  std::size_t rows = 0;
  std::vector<double> means;
  std::vector<double> deviations;

  /// Takes in further rows.
  void merge(const ColumnMoments& other);
};

/// Sets the means and the scales of `linear`. The centers are the plain means.
Standardization settle_scales(ColumnMoments moments, const RidgeProblem& problem,
                              LinearModel& linear);

/// A view of a packed block. Below, Z is its standardized features, a row for each series.
class FeatureBlock {
 public:
  /// Throws InputError if the size is not that of a block with these columns.
  FeatureBlock(std::span<const float> block, std::size_t columns);

  std::size_t rows() const { return values_.rows(); }
  ColumnMoments moments() const;

  /// Writes those rows of `result` whose ascending indices lie in this block, which starts at
  /// `first`.
  void gather(const Standardization& standardization, std::span<const std::size_t> indices,
              std::size_t first, Out<float> result) const;

  /// result = coefficientsᵀ · Z, where `coefficients` has a row for each series.
  void combine(const Standardization& standardization, const In<float>& coefficients,
               Out<float> result) const;

  /// result = directions · Zᵀ · diag(row_weights) · Z
  void normal_product(const Standardization& standardization, std::span<const double> row_weights,
                      const In<float>& directions, Out<float> result) const;

  const float* row(Index index) const { return values_.row(index).data(); }
  /// Z = values · diag(slopes) + shifts, in each row.
  struct Conversion {
    Eigen::RowVectorXf slopes;
    Eigen::RowVectorXf shifts;
  };
  Conversion conversion(const Standardization& standardization) const;

 private:
  void combine(const Conversion& conversion, const In<float>& coefficients,
               Out<float> result) const;

  const float* header_;
  In<float> values_;
};

}  // namespace shapejit::ridge
