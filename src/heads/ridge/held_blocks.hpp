#pragma once

#include "ridge/feature_block.hpp"
#include "ridge/ridge.hpp"

// What a worker of a cluster does: it makes blocks of features, holds them, and answers the passes
// of the iterative solver over them.
namespace shapejit::ridge {

/// Packs the features of `rows` series into blocks. `allocate` takes a number of levels.
void pack_blocks(const Stage& stage, std::size_t rows, std::size_t columns, const Producer& produce,
                 const std::function<Level*(std::size_t)>& allocate);

/// The blocks of consecutive series, as one. Each function is that of StandardizedBlock.
class HeldBlocks {
 public:
  HeldBlocks(std::span<const std::span<const Level>> blocks, std::size_t columns);

  ColumnMoments moments() const;
  Mat<float> gather(const Standardization& standardization,
                    std::span<const std::size_t> indices) const;
  Mat<float> combine(const Standardization& standardization, const In<float>& coefficients) const;
  Mat<float> normal_product(const Standardization& standardization,
                            std::span<const double> row_weights, const In<float>& directions) const;

 private:
  template <class Product>
  Mat<float> sum(const Standardization& standardization, Index height,
                 const Product& product) const;

  std::vector<FeatureBlock> blocks_;
  std::vector<std::size_t> starts_{0};  ///< Of each block, and then their end.
  Index columns_;
};

}  // namespace shapejit::ridge
