#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/round_up.hpp"
#include "base/stage.hpp"
#include "linalg/matrix.hpp"
#include "ridge/ridge.hpp"
#include "ridge/scaling.hpp"

// The features of some series as the rounded and the iterative solver store them, and their
// arithmetic on one such block. A block is a flat array that describes itself: it can be written to
// a file, sent to another process or computed again. It changes once, when it is bounded.
//
// It holds the mean, the deviation, an origin and a step of each column within the block, as
// doubles, and then each value's distance from the origin in steps. So nothing is lost to a
// feature's unit or offset, and rounding moves a value by about 0.00005 deviations.
namespace shapejit::ridge {

using Level = std::int16_t;

/// The number of series for which a block is efficient: about 16 MB.
std::size_t rows_per_feature_block(std::size_t columns);

/// In levels.
std::size_t feature_block_size(std::size_t rows, std::size_t columns);

/// first, first + 1, …
std::vector<std::size_t> rows_from(std::size_t first, std::size_t count);

/// Computes blocks of up to `most_rows` series. The producer must outlive it.
class BlockPacker {
 public:
  BlockPacker(const Producer& produce, std::size_t most_rows, std::size_t columns)
      : produce_(produce), most_rows_(most_rows), columns_(columns) {}

  /// Writes feature_block_size() levels. There must be at least one series.
  void pack(const Stage& stage, std::size_t first, std::size_t count, std::span<Level> block);

 private:
  const Producer& produce_;
  std::size_t most_rows_;
  std::size_t columns_;
  Mat<double> wide_;
  Mat<float> narrow_;
};

/// Replaces the features of a block by their standardized and bounded values.
void bound_feature_block(const Stage& stage, const Standardization& standardization,
                         std::span<Level> block);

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

/// From the moments of the bounded features.
Standardization standardize_bounded(ColumnMoments moments);

/// The weights of the series in a product that serves up to eight fits, each with a bit.
struct PassWeights {
  std::span<const double> rows;
  std::span<const std::uint8_t> omitted;  ///< For each series, the fits that go without it.
  std::span<const std::uint8_t> fits;     ///< For each direction, its fit. 0 is one of all series.

  PassWeights part(std::size_t first, std::size_t count) const {
    return {rows.subspan(first, count), omitted.subspan(first, count), fits};
  }
};

/// A view of a packed block.
class FeatureBlock {
 public:
  /// Throws InputError if the size is not that of a block with these columns.
  FeatureBlock(std::span<const Level> block, std::size_t columns);

  std::size_t rows() const { return levels_.rows(); }
  ColumnMoments moments() const;

 private:
  friend class StandardizedBlock;
  std::vector<double> header_field(Index field) const;

  const Level* header_;
  In<Level> levels_;
};

/// A block as Z, the standardized features with a row for each series.
class StandardizedBlock {
 public:
  StandardizedBlock(const FeatureBlock& block, const Standardization& standardization);

  Index rows() const { return levels_.rows(); }

  /// In the next three, Z is as many columns from `first` on as the other arguments have. This many
  /// keep their intermediate results in the cache.
  static constexpr std::size_t strip_columns = 2048;

  /// values += signs · that row of Z
  void add_row(Index row, Index first, const float* signs, std::span<float> values) const;
  /// result += coefficients · Z
  void add_combinations(const In<float>& coefficients, Index first, Out<float> result) const;
  /// result += directions · Zᵀ
  void add_projections(const In<float>& directions, Index first, Out<float> result) const;

  /// Writes those rows of `result` whose ascending indices lie in this block, which starts at
  /// `first`.
  void gather(std::span<const std::size_t> indices, std::size_t first, Out<float> result) const;
  /// result = coefficientsᵀ · Z, where `coefficients` has a row for each series.
  void combine(const In<float>& coefficients, Out<float> result) const;
  /// result = Z · directionsᵀ
  void project(const In<float>& directions, Out<float> result) const;
  /// result = directions · Zᵀ · diag(weights) · Z
  void normal_product(const PassWeights& weights, const In<float>& directions,
                      Out<float> result) const;

 private:
  friend void bound_feature_block(const Stage&, const Standardization&, std::span<Level>);

  /// Z = levels · diag(slopes) + shifts, in each row.
  In<Level> levels_;
  Eigen::RowVectorXf slopes_;
  Eigen::RowVectorXf shifts_;
};

}  // namespace shapejit::ridge
