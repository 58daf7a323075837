#include "model/stored_features.hpp"

#include <algorithm>

#include "base/round_up.hpp"

namespace shapejit::model {

Pieces StoredFeatures::blocks_for(std::size_t rows, std::size_t columns) {
  return {rows, rows_per_feature_block(columns)};
}

std::uint64_t StoredFeatures::block_bytes(std::size_t rows, std::size_t columns) {
  return feature_block_size(blocks_for(rows, columns).largest(), columns) * sizeof(float);
}

std::uint64_t StoredFeatures::producing_bytes(std::size_t rows, std::size_t columns) {
  return 3 * block_bytes(rows, columns);
}

std::uint64_t StoredFeatures::pass_bytes(std::size_t rows, std::size_t columns, std::size_t width,
                                         std::size_t lanes) {
  return lanes * (block_bytes(rows, columns) + (width + 6) * columns * sizeof(float)) +
         (width + 2) * columns * sizeof(double);
}

StoredFeatures::StoredFeatures(const Stage& stage, std::size_t rows, std::size_t columns,
                               const StoragePlan& plan, const Producer& produce)
    : columns_(columns),
      blocks_(blocks_for(rows, columns)),
      lanes_(std::min(plan.lanes, blocks_.count())),
      resident_(std::min(plan.resident_blocks, blocks_.count()),
                feature_block_size(blocks_.largest(), columns)) {
  if (resident_.rows < blocks_.count()) {
    file_.emplace(stage.options(), file_offset(blocks_.count()), plan.spare_memory);
    staging_ = DenseBuffer<float>(lanes_, resident_.columns);
  }
  const DenseBuffer<double> buffer(blocks_.largest(), columns);
  for (std::size_t index = 0; index < blocks_.count(); ++index) {
    const Stage step = stage.step(index, blocks_.count());
    const Dense<double> features = buffer.row_range(0, blocks_.size(index));
    const std::span<float> block = place_of(index, 0);
    produce(step.part(0, 0.9), blocks_.first(index), features);
    pack_feature_block(step.part(0.9, 1), features, block);
    moments_.merge(FeatureBlock(block, columns).moments());
    if (index >= resident_.rows) file_->write(file_offset(index), std::as_bytes(block));
  }
}

std::span<float> StoredFeatures::place_of(std::size_t index, std::size_t lane) const {
  return {index < resident_.rows ? resident_.row(index) : staging_.row(lane),
          feature_block_size(blocks_.size(index), columns_)};
}

std::uint64_t StoredFeatures::file_offset(std::size_t index) const {
  return (index - resident_.rows) * resident_.columns * sizeof(float);
}

std::size_t StoredFeatures::run_wave(const Stage& stage, std::size_t first, const BlockTask& task) {
  const std::size_t count = std::min(lanes_, blocks_.count() - first);
  stage.step(first / lanes_, divide_up(blocks_.count(), lanes_))
      .for_each(count, [&](std::size_t lane, unsigned) {
        const std::size_t index = first + lane;
        const std::span<float> block = place_of(index, lane);
        if (index >= resident_.rows) file_->read(file_offset(index), std::as_writable_bytes(block));
        task(index, lane, FeatureBlock(block, columns_));
      });
  return count;
}

// The products are added in the order of the blocks, whatever the number of lanes.
void StoredFeatures::sum_products(const Stage& stage, const BlockProduct& product,
                                  Dense<float> result) {
  const DenseBuffer<float> products(lanes_ * result.rows, columns_);
  const DenseBuffer<double> sum(result.rows, columns_);
  set_to_zero<double>(sum);
  const Pieces strips(columns_, 1024);
  const std::size_t waves = divide_up(blocks_.count(), lanes_);
  for (std::size_t wave = 0; wave < waves; ++wave) {
    const std::size_t count =
        run_wave(stage, wave * lanes_, [&](std::size_t index, std::size_t lane, const auto& block) {
          product(index, block, products.row_range(lane * result.rows, result.rows));
        });
    const Task add = [&](std::size_t strip, unsigned) {
      const Dense<float> terms = strips.columns_of<float>(products, strip);
      const Dense<double> total = strips.columns_of<double>(sum, strip);
      for (std::size_t i = 0; i < count * result.rows; ++i) {
        double* row = total.row(i % result.rows);
        for (std::size_t j = 0; j < total.columns; ++j) row[j] += terms(i, j);
      }
    };
    stage.step(wave, waves)
        .part(1, 1)
        .sized_for(8 * static_cast<double>(products.values().size()))
        .for_each(strips.count(), add);
  }
  copy_values<double>(sum, result);
}

void StoredFeatures::gather(const Stage& stage, const Standardization& standardization,
                            std::span<const std::size_t> indices, Dense<float> result) {
  const BlockTask task = [&](std::size_t index, std::size_t, const FeatureBlock& block) {
    const auto begin = std::ranges::lower_bound(indices, blocks_.first(index));
    std::vector<std::size_t> own(begin,
                                 std::ranges::lower_bound(indices, blocks_.first(index + 1)));
    for (std::size_t& row : own) row -= blocks_.first(index);
    block.gather(standardization, own, result.row_range(begin - indices.begin(), own.size()));
  };
  for (std::size_t first = 0; first < blocks_.count();) first += run_wave(stage, first, task);
}

void StoredFeatures::combine(const Stage& stage, const Standardization& standardization,
                             Dense<const float> coefficients, Dense<float> result) {
  const BlockProduct product = [&](std::size_t index, const auto& block, Dense<float> own) {
    block.combine(standardization, blocks_.rows_of(coefficients, index), own);
  };
  sum_products(stage, product, result);
}

void StoredFeatures::normal_product(const Stage& stage, const Standardization& standardization,
                                    std::span<const double> row_weights,
                                    Dense<const float> directions, Dense<float> result) {
  const BlockProduct product = [&](std::size_t index, const auto& block, Dense<float> own) {
    block.normal_product(standardization, blocks_.part_of(row_weights, index), directions, own);
  };
  sum_products(stage, product, result);
}

}  // namespace shapejit::model
