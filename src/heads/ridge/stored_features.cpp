#include "ridge/stored_features.hpp"

#include <algorithm>

#include "base/round_up.hpp"

namespace shapejit::ridge {

Pieces StoredFeatures::blocks_for(std::size_t rows, std::size_t columns) {
  // Threads take the blocks in waves, and the last one should be full too.
  const std::size_t count = divide_up(rows, rows_per_feature_block(columns));
  return {rows, divide_up(rows, count <= 2 ? count : round_up(count, 4))};
}

std::uint64_t StoredFeatures::block_bytes(std::size_t rows, std::size_t columns) {
  return feature_block_size(blocks_for(rows, columns).largest(), columns) * sizeof(Level);
}

std::uint64_t StoredFeatures::producing_bytes(std::size_t rows, std::size_t columns) {
  return 5 * block_bytes(rows, columns);
}

std::uint64_t StoredFeatures::pass_bytes(std::size_t rows, std::size_t columns, std::size_t width,
                                         std::size_t lanes) {
  const std::size_t length = columns + 1 + std::min(rows, most_held_out);
  return lanes * (block_bytes(rows, columns) + (width + 8) * length * sizeof(float)) +
         (width + 2) * length * sizeof(float);
}

StoredFeatures::StoredFeatures(const Stage& stage, std::size_t rows, std::size_t columns,
                               const StoragePlan& plan, const Producer& produce)
    : columns_(columns),
      blocks_(blocks_for(rows, columns)),
      lanes_(std::min(plan.lanes, blocks_.count())),
      resident_count_(std::min(plan.resident_blocks, blocks_.count())),
      resident_(resident_count_, feature_block_size(blocks_.largest(), columns)) {
  if (resident_count_ < blocks_.count()) {
    file_.emplace(stage.options(), file_offset(blocks_.count()), plan.spare_memory);
    staging_ = PaddedRows<Level>(lanes_, resident_.all().cols());
  }
  BlockPacker packer(produce, blocks_.largest(), columns);
  for (std::size_t index = 0; index < blocks_.count(); ++index) {
    const std::span<Level> block = place_of(index, 0);
    packer.pack(stage.step(index, blocks_.count()), blocks_.first(index), blocks_.size(index),
                block, &moments_);
    keep(index, block);
  }
}

void StoredFeatures::bound(const Stage& stage, const Standardization& standardization) {
  moments_ = {};
  for (std::size_t index = 0; index < blocks_.count(); ++index) {
    const std::span<Level> block = fetch(index, 0);
    bound_feature_block(stage.step(index, blocks_.count()), standardization, block, &moments_);
    keep(index, block);
  }
}

std::span<Level> StoredFeatures::fetch(std::size_t index, std::size_t lane) {
  const std::span<Level> block = place_of(index, lane);
  if (index >= resident_count_) file_->read(file_offset(index), std::as_writable_bytes(block));
  return block;
}

void StoredFeatures::keep(std::size_t index, std::span<const Level> block) {
  if (index >= resident_count_) file_->write(file_offset(index), std::as_bytes(block));
}

std::span<Level> StoredFeatures::place_of(std::size_t index, std::size_t lane) {
  return {index < resident_count_ ? &resident_.all()(index, 0) : &staging_.all()(lane, 0),
          feature_block_size(blocks_.size(index), columns_)};
}

std::uint64_t StoredFeatures::file_offset(std::size_t index) const {
  return (index - resident_count_) * resident_.all().cols() * sizeof(Level);
}

std::size_t StoredFeatures::run_wave(const Stage& stage, std::size_t first, const BlockTask& task) {
  const std::size_t count = std::min(lanes_, blocks_.count() - first);
  stage.step(first / lanes_, divide_up(blocks_.count(), lanes_))
      .for_each(count, [&](std::size_t lane, unsigned) {
        task(first + lane, lane, FeatureBlock(fetch(first + lane, lane), columns_));
      });
  return count;
}

// The products are added in the order of the blocks, whatever the number of lanes.
void StoredFeatures::sum_products(const Stage& stage, const BlockProduct& product,
                                  Out<float> result) {
  const Index height = lanes_ * result.rows();
  if (products_.all().rows() < height || products_.all().cols() < result.cols()) {
    products_ = {};
    products_ = {height, result.cols()};
  }
  Out<float> products = products_.all().topLeftCorner(height, result.cols());
  result.setZero();
  const Pieces strips(result.cols(), 1024);
  const std::size_t waves = divide_up(blocks_.count(), lanes_);
  for (std::size_t wave = 0; wave < waves; ++wave) {
    const std::size_t count =
        run_wave(stage, wave * lanes_, [&](std::size_t index, std::size_t lane, const auto& block) {
          product(index, block, products.middleRows(lane * result.rows(), result.rows()));
        });
    const ParallelTask add = [&](std::size_t strip, unsigned) {
      for (std::size_t lane = 0; lane < count; ++lane) {
        const auto terms = products.middleRows(lane * result.rows(), result.rows());
        strips.columns_of(result, strip) += strips.columns_of(terms, strip);
      }
    };
    stage.step(wave, waves)
        .part(1, 1)
        .sized_for(32 * static_cast<double>(products.size()))
        .for_each(strips.count(), add);
  }
}

void StoredFeatures::gather(const Stage& stage, std::span<const std::size_t> indices,
                            Out<Level> result) {
  const BlockTask task = [&](std::size_t index, std::size_t, const FeatureBlock& block) {
    block.gather(indices, blocks_.first(index), result);
  };
  for (std::size_t first = 0; first < blocks_.count();) first += run_wave(stage, first, task);
}

void StoredFeatures::combine(const Stage& stage, const Standardization& standardization,
                             const In<float>& coefficients, Out<float> result) {
  const LevelScale scale(standardization);
  const BlockProduct product = [&](std::size_t index, const auto& block, Out<float> own) {
    StandardizedBlock(block, scale).combine(blocks_.rows_of(coefficients, index), own);
  };
  sum_products(stage, product, result);
}

void StoredFeatures::project(const Stage& stage, const Standardization& standardization,
                             const In<float>& directions, Out<float> result) {
  const LevelScale scale(standardization);
  const BlockTask task = [&](std::size_t index, std::size_t, const FeatureBlock& block) {
    StandardizedBlock(block, scale).project(directions, blocks_.rows_of(result, index));
  };
  for (std::size_t first = 0; first < blocks_.count();) first += run_wave(stage, first, task);
}

void StoredFeatures::normal_product(const Stage& stage, const PassRows& series,
                                    const PassDirections& directions, Out<float> result) {
  const BlockProduct product = [&](std::size_t index, const auto& block, Out<float> own) {
    block.normal_product(series.part(blocks_.first(index), blocks_.size(index)), directions, own);
  };
  sum_products(stage, product, result);
}

}  // namespace shapejit::ridge
