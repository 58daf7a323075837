#include "ridge/held_blocks.hpp"

#include "base/fail.hpp"

namespace shapejit::ridge {

void pack_blocks(const Stage& stage, std::size_t rows, std::size_t columns, const Producer& produce,
                 const std::function<Level*(std::size_t)>& allocate) {
  const Pieces blocks(rows, rows_per_feature_block(columns));
  Mat<double> buffer = large_matrix<double>(blocks.largest(), columns);
  for (std::size_t i = 0; i < blocks.count(); ++i) {
    const Stage step = stage.step(i, blocks.count());
    const std::size_t size = feature_block_size(blocks.size(i), columns);
    produce(step.part(0, 0.9), blocks.first(i), blocks.size(i), buffer.data());
    pack_feature_block(step.part(0.9, 1), buffer.topRows(blocks.size(i)), {allocate(size), size});
  }
}

HeldBlocks::HeldBlocks(std::span<const std::span<const Level>> blocks, std::size_t columns)
    : columns_(columns) {
  for (const auto block : blocks)
    starts_.push_back(starts_.back() + blocks_.emplace_back(block, columns).rows());
}

ColumnMoments HeldBlocks::moments() const {
  ColumnMoments all;
  for (const FeatureBlock& block : blocks_) all.merge(block.moments());
  return all;
}

Mat<float> HeldBlocks::gather(const Standardization& standardization,
                              std::span<const std::size_t> indices) const {
  Mat<float> result(indices.size(), columns_);
  for (std::size_t i = 0; i < blocks_.size(); ++i)
    StandardizedBlock(blocks_[i], standardization).gather(indices, starts_[i], result);
  return result;
}

template <class Product>
Mat<float> HeldBlocks::sum(const Standardization& standardization, Index height,
                           const Product& product) const {
  Mat<float> term(height, columns_);
  Mat<float> total = Mat<float>::Zero(height, columns_);
  for (std::size_t i = 0; i < blocks_.size(); ++i) {
    product(StandardizedBlock(blocks_[i], standardization), starts_[i], term);
    total += term;
  }
  return total;
}

Mat<float> HeldBlocks::combine(const Standardization& standardization,
                               const In<float>& coefficients) const {
  if (std::cmp_not_equal(coefficients.rows(), starts_.back()))
    reject("the coefficients do not match the blocks");
  return sum(standardization, coefficients.cols(),
             [&](const auto& block, std::size_t first, auto& term) {
               block.combine(coefficients.middleRows(first, block.rows()), term);
             });
}

Mat<float> HeldBlocks::normal_product(const Standardization& standardization,
                                      std::span<const double> row_weights,
                                      const In<float>& directions) const {
  if (row_weights.size() != starts_.back() || directions.cols() != columns_) {
    reject("the weights or the directions do not match the blocks");
  }
  return sum(standardization, directions.rows(),
             [&](const auto& block, std::size_t first, auto& term) {
               block.normal_product(row_weights.subspan(first, block.rows()), directions, term);
             });
}

}  // namespace shapejit::ridge
