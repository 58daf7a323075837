#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "ridge/feature_source.hpp"
#include "ridge/ridge.hpp"
#include "ridge/scratch_file.hpp"

namespace shapejit::ridge {

/// How much of the features is in memory. Only the packing changes a result.
struct StoragePlan {
  std::size_t resident_blocks = SIZE_MAX;  ///< The others are in a scratch file.
  std::size_t lanes = 1;                   ///< Blocks that are worked on at once.
  std::uint64_t spare_memory = 0;          ///< See ScratchFile.
  Packing packing = Packing::plain;  ///< Paired blocks need about half the room of those counted.
};

/// Features that this process holds, in memory or in a scratch file.
///
/// Bytes have too few levels for a feature that is not bounded yet, and the bound needs the
/// moments. So with paired rows, it first holds one series of each pair, whose moments stand for
/// all. Its partner is computed in bound(), until which the stage and the producer must live.
class StoredFeatures : public FeatureSource {
 public:
  StoredFeatures(const Stage& stage, std::size_t rows, std::size_t columns, const StoragePlan& plan,
                 const Producer& produce);

  static Pieces blocks_for(std::size_t rows, std::size_t columns);
  static std::uint64_t block_bytes(std::size_t rows, std::size_t columns);
  /// The memory beside the resident blocks: while they are produced, and in a pass with products
  /// of `width` rows.
  static std::uint64_t producing_bytes(std::size_t rows, std::size_t columns);
  static std::uint64_t pass_bytes(std::size_t rows, std::size_t columns, std::size_t width,
                                  std::size_t lanes);

  ColumnMoments moments() override { return moments_; }
  void bound(const Stage& stage, const Standardization& standardization) override;
  void gather(const Stage& stage, std::span<const std::size_t> indices, Out<Level> result) override;
  void combine(const Stage& stage, const Standardization& standardization,
               const In<float>& coefficients, Out<float> result) override;
  void project(const Stage& stage, const Standardization& standardization,
               const In<float>& directions, Out<float> result) override;
  void normal_product(const Stage& stage, const PassRows& series, const PassDirections& directions,
                      Out<float> result) override;

 private:
  using BlockTask = std::function<void(std::size_t index, std::size_t lane, const FeatureBlock&)>;
  using BlockProduct = std::function<void(std::size_t index, const FeatureBlock&, Out<float>)>;

  bool is_paired() const { return plan_.packing == Packing::paired; }
  std::size_t stored_rows(std::size_t rows) const {
    return is_paired() ? divide_up(rows, 2) : rows;
  }
  void allocate();
  void pack(const Stage& stage, const Producer& produce);
  /// Of a block. A series without a partner is among the first.
  std::vector<std::size_t> one_of_each_pair(std::size_t index, bool is_first) const;
  void add_partners(const Stage& stage, const Standardization& standardization);
  /// Starts over with plain rows.
  void unpair(const Stage& stage, const Standardization& standardization);

  std::span<Level> place_of(std::size_t index, std::size_t lane);
  /// Reads it from the file if it is not resident.
  std::span<Level> fetch(std::size_t index, std::size_t lane);
  /// Writes it to the file if it is not resident.
  void keep(std::size_t index, std::span<const Level> block);
  std::uint64_t file_offset(std::size_t index) const;
  /// Works on the blocks from `first` on, one in each lane. Returns their number.
  std::size_t run_wave(const Stage& stage, std::size_t first, const BlockTask& task);
  void sum_products(const Stage& stage, const BlockProduct& product, Out<float> result);

  Stage transform_;
  StoragePlan plan_;
  std::size_t columns_;
  Pieces blocks_;
  std::size_t lanes_;
  std::optional<BlockPacker> packer_;
  std::size_t resident_count_ = 0;
  PaddedRows<Level> resident_;  ///< A block in each row.
  PaddedRows<Level> staging_;   ///< A block from the file for each lane.
  PaddedRows<float> products_;  ///< Of the block in each lane.
  std::optional<ScratchFile> file_;
  ColumnMoments moments_;
};

}  // namespace shapejit::ridge
