#include "ridge/stored_features.hpp"

#include <algorithm>

#include "base/random.hpp"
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
    : transform_(stage),
      plan_(plan),
      columns_(columns),
      blocks_(blocks_for(rows, columns)),
      lanes_(std::min(plan.lanes, blocks_.count())) {
  pack(is_paired() ? stage.part(0, 0.5) : stage, produce);
  // A channel that is idle in one half may have its rare events in the other.
  if (is_paired() &&
      20 * std::ranges::count(moments_.deviations, 0) > std::ssize(moments_.deviations)) {
    plan_.packing = Packing::plain;
    pack(stage.part(0.5, 1), produce);
  }
  moments_.rows = rows;
  if (!is_paired()) packer_.reset();
}

void StoredFeatures::pack(const Stage& stage, const Producer& produce) {
  packer_.emplace(produce, stored_rows(blocks_.largest()), columns_);
  allocate();
  moments_ = {};
  for (std::size_t index = 0; index < blocks_.count(); ++index) {
    const std::span<Level> block = place_of(index, 0);
    packer_->pack(stage.step(index, blocks_.count()),
                  is_paired() ? one_of_each_pair(index, true)
                              : rows_from(blocks_.first(index), blocks_.size(index)),
                  block, &moments_);
    keep(index, block);
  }
}

void StoredFeatures::allocate() {
  const std::size_t size = feature_block_size(stored_rows(blocks_.largest()), columns_);
  resident_count_ = std::min(std::min(plan_.resident_blocks, blocks_.count()) *
                                 feature_block_size(blocks_.largest(), columns_) / size,
                             blocks_.count());
  file_.reset();
  resident_ = {};
  staging_ = {};
  resident_ = PaddedRows<Level>(resident_count_, size);
  if (resident_count_ == blocks_.count()) return;
  file_.emplace(transform_.options(), file_offset(blocks_.count()), plan_.spare_memory);
  staging_ = PaddedRows<Level>(lanes_, size);
}

// At random, since the series may take turns in their classes.
std::vector<std::size_t> StoredFeatures::one_of_each_pair(std::size_t index, bool is_first) const {
  Random random(0, {index});
  std::vector<std::size_t> rows;
  const std::size_t end = blocks_.first(index + 1);
  for (std::size_t row = blocks_.first(index); row + 1 < end; row += 2)
    rows.push_back(row + ((random.bits() % 2 == 0) == is_first ? 0 : 1));
  if (is_first && blocks_.size(index) % 2 == 1) rows.push_back(end - 1);
  return rows;
}

void StoredFeatures::bound(const Stage& whole, const Standardization& standardization) {
  const Stage stage = is_paired() ? transform_.part(0.5, 0.5) : whole;
  moments_ = {};
  for (std::size_t index = 0; index < blocks_.count(); ++index) {
    const std::span<Level> block = fetch(index, 0);
    bound_feature_block(stage.step(index, blocks_.count()), standardization, block, &moments_);
    keep(index, block);
  }
  if (!is_paired()) return;
  if (bears_pairing(moments_, standardization.bound)) {
    add_partners(transform_.part(0.5, 1), standardization);
  } else {
    unpair(transform_.part(0.5, 1), standardization);
  }
  packer_.reset();
}

void StoredFeatures::add_partners(const Stage& stage, const Standardization& standardization) {
  const PaddedRows<Level> room(stored_rows(blocks_.largest()), columns_);
  for (std::size_t index = 0; index < blocks_.count(); ++index) {
    const Stage step = stage.step(index, blocks_.count());
    const std::vector<std::size_t> rows = one_of_each_pair(index, false);
    Out<Level> partners = room.all().topRows(rows.size());
    packer_->pack_bounded(step, rows, standardization, partners);
    const std::span<Level> block = fetch(index, 0);
    auto levels = levels_of(block, columns_);
    step.part(1, 1).for_each(levels.rows(), [&](std::size_t i, unsigned) {
      const Level* even = &levels(i, 0);
      const Level* odd = i < rows.size() ? &partners(i, 0) : even;
      if (i < rows.size() && (rows[i] - blocks_.first(index)) % 2 == 0) std::swap(even, odd);
      pair_rows(even, odd, levels.cols(), &levels(i, 0));
    });
    keep(index, block);
  }
}

void StoredFeatures::unpair(const Stage& stage, const Standardization& standardization) {
  const std::size_t most_at_once = stored_rows(blocks_.largest());
  plan_.packing = Packing::plain;
  allocate();
  for (std::size_t index = 0; index < blocks_.count(); ++index) {
    const std::span<Level> block = place_of(index, 0);
    std::ranges::fill(block, 0);
    const Pieces halves(blocks_.size(index), most_at_once);
    for (std::size_t i = 0; i < halves.count(); ++i) {
      packer_->pack_bounded(stage.step(index, blocks_.count()).step(i, halves.count()),
                            rows_from(blocks_.first(index) + halves.first(i), halves.size(i)),
                            standardization,
                            levels_of(block, columns_).middleRows(halves.first(i), halves.size(i)));
    }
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
          feature_block_size(stored_rows(blocks_.size(index)), columns_)};
}

std::uint64_t StoredFeatures::file_offset(std::size_t index) const {
  return (index - resident_count_) * resident_.all().cols() * sizeof(Level);
}

std::size_t StoredFeatures::run_wave(const Stage& stage, std::size_t first, const BlockTask& task) {
  const std::size_t count = std::min(lanes_, blocks_.count() - first);
  stage.step(first / lanes_, divide_up(blocks_.count(), lanes_))
      .for_each(count, [&](std::size_t lane, unsigned) {
        const std::size_t index = first + lane;
        task(index, lane, {fetch(index, lane), columns_, blocks_.size(index), plan_.packing});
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
