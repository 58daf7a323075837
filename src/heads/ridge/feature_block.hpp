#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/round_up.hpp"
#include "base/stage.hpp"
#include "linalg/rounded_rows.hpp"
#include "ridge/ridge.hpp"
#include "ridge/scaling.hpp"

// The features of some series as the rounded and the iterative solver store them, and their
// arithmetic on one such block. A block is a flat array that describes itself: it can be written to
// a file, sent to another process or computed again. It changes once, when it is bounded.
//
// It holds the mean, the deviation, an origin and a step of each column within the block, as
// doubles, and then each value's distance from the origin in steps. So nothing is lost to a
// feature's unit or offset, and rounding moves a value by about 0.00005 deviations. Once they are
// bounded, all blocks have the origin 0 and one step. Long rows are padded. StoredFeatures may
// also pair the rows of a bounded block.
namespace shapejit::ridge {

using Level = std::int16_t;

/// The number of series for which a block is efficient: about 16 MB.
std::size_t rows_per_feature_block(std::size_t columns);

/// In levels.
std::size_t feature_block_size(std::size_t rows, std::size_t columns);
/// Throws InputError if the size is not that of a block with these columns.
StridedRows<Level> levels_of(std::span<Level> block, std::size_t columns);

/// first, first + 1, …
std::vector<std::size_t> rows_from(std::size_t first, std::size_t count);

/// The mean and the population deviation of each column of some rows.
struct ColumnMoments {
  std::size_t rows = 0;
  std::vector<double> means;
  std::vector<double> deviations;

  /// Takes in further rows.
  void merge(const ColumnMoments& other);
};

/// Computes blocks of up to `most_rows` series. The producer must outlive it.
class BlockPacker {
 public:
  BlockPacker(const Producer& produce, std::size_t most_rows, std::size_t columns)
      : produce_(produce), most_rows_(most_rows), columns_(columns) {}

  /// Writes feature_block_size() levels. There must be at least one series. `all` takes in their
  /// moments.
  void pack(const Stage& stage, std::span<const std::size_t> rows, std::span<Level> block,
            ColumnMoments* all = nullptr);
  /// Writes the levels that the series would have in a bounded block.
  void pack_bounded(const Stage& stage, std::span<const std::size_t> rows,
                    const Standardization& standardization, Out<Level> levels);

 private:
  /// Calls use(stage, features).
  void produce(const Stage& stage, std::span<const std::size_t> rows, const auto& use);

  const Producer& produce_;
  std::size_t most_rows_;
  std::size_t columns_;
  PaddedRows<double> wide_;  ///< All series in one row.
  PaddedRows<float> narrow_;
};

/// Replaces the features of a block by their standardized and bounded values. `all` takes in the
/// moments of those.
void bound_feature_block(const Stage& stage, const Standardization& standardization,
                         std::span<Level> block, ColumnMoments* all = nullptr);

/// Sets the means and the scales of `linear`. The centers are the plain means.
Standardization settle_scales(ColumnMoments moments, const RidgeProblem& problem,
                              LinearModel& linear);

/// From the moments of the bounded features.
Standardization standardize_bounded(ColumnMoments moments, double bound);

/// Whether pairing would move bounded features by little beside their deviations.
bool bears_pairing(const ColumnMoments& bounded, double bound);

/// What a pass knows of the series. It serves up to eight fits, each with a bit.
struct PassRows {
  std::span<const double> weights;
  std::span<const std::uint8_t> omitted;  ///< For each series, the fits that go without it.
  /// For each series, its place from 1 on among those whose scores are wanted, or 0.
  std::span<const std::uint32_t> places;

  PassRows part(std::size_t first, std::size_t count) const {
    return {weights.subspan(first, count), omitted.subspan(first, count),
            places.subspan(first, count)};
  }
};

/// The directions of a pass. With L the levels of bounded blocks, Z · directionsᵀ is L · roundedᵀ
/// plus the offsets.
struct PassDirections {
  RoundedRows rounded;
  Eigen::VectorXf offsets;
  std::vector<std::uint8_t> fits;  ///< For each direction, its fit. 0 is one of all series.
};

/// Z, the standardized features, is L · diag(slopes) + shifts, in each row.
struct LevelScale {
  explicit LevelScale(const Standardization& standardization);

  /// Replaces `directions` by those that the result stands for. A solver that goes on with these
  /// loses nothing to the rounding.
  PassDirections round(Out<float> directions) const;
  /// result += coefficients · Z, in the columns from `first` on, given coefficients · L and their
  /// sum.
  void add_standardized(std::span<const float> sums, float total, Index first, float* result) const;

  Eigen::RowVectorXf slopes;
  Eigen::RowVectorXf shifts;
};

/// A view of a packed block.
class FeatureBlock {
 public:
  /// Throws InputError if the size is not that of a block with these columns.
  FeatureBlock(std::span<const Level> block, std::size_t columns);
  /// A bounded one, whose rows may have been paired. Its moments are then not theirs.
  FeatureBlock(std::span<const Level> block, std::size_t columns, std::size_t rows,
               Packing packing);

  std::size_t rows() const { return levels_.rows(); }
  ColumnMoments moments() const;

  /// Copies the levels of those series whose ascending indices lie in this block, which starts at
  /// `first`.
  void gather(std::span<const std::size_t> indices, std::size_t first, Out<Level> result) const;

  /// Of a bounded block. A row of the result has the sum of the series' levels times their weighted
  /// scores, then the sum of the latter, and then the scores that have a place, with 0 for those of
  /// other blocks.
  void normal_product(const PassRows& series, const PassDirections& directions,
                      Out<float> result) const;

 private:
  friend class StandardizedBlock;

  std::span<const Level> block_;
  Levels levels_;
};

/// A bounded block as Z, with a row for each series. The scale must outlive it.
class StandardizedBlock {
 public:
  StandardizedBlock(const FeatureBlock& block, const LevelScale& scale)
      : levels_(block.levels_), scale_(scale) {}
  StandardizedBlock(const In<Level>& levels, const LevelScale& scale)
      : levels_(levels), scale_(scale) {}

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

  /// result = coefficientsᵀ · Z, where `coefficients` has a row for each series.
  void combine(const In<float>& coefficients, Out<float> result) const;
  /// result = Z · directionsᵀ
  void project(const In<float>& directions, Out<float> result) const;

 private:
  Levels levels_;
  const LevelScale& scale_;
};

}  // namespace shapejit::ridge
