#include "ridge/resident_features.hpp"

#include "base/vectorized.hpp"
#include "linalg/multiply.hpp"

namespace shapejit::ridge {
namespace {

Pieces resident_blocks(std::size_t rows, std::size_t columns) {
  return {rows, std::clamp<std::size_t>((1 << 20) / columns, 64, 1024)};
}

SHAPEJIT_VECTORIZED void convert(const float* values, const float* slopes, const float* shifts,
                                 Index count, float* __restrict result) {
  for (Index j = 0; j < count; ++j) result[j] = values[j] * slopes[j] + shifts[j];
}

}  // namespace

ResidentFeatures::ResidentFeatures(const Stage& stage, std::size_t columns,
                                   const RidgeProblem& problem, const Producer& produce,
                                   LinearModel& linear)
    : columns_(columns) {
  const std::size_t rows = problem.targets.rows();
  const Pieces pieces = resident_blocks(rows, columns);
  storage_ = large_matrix<float>(pieces.count(), feature_block_size(pieces.largest(), columns));
  Mat<double> buffer = large_matrix<double>(pieces.largest(), columns);
  std::vector<FeatureBlock> blocks;
  ColumnMoments moments;
  for (std::size_t i = 0; i < pieces.count(); ++i) {
    const Stage step = stage.step(i, pieces.count());
    const std::span block(&storage_(i, 0), feature_block_size(pieces.size(i), columns));
    produce(step.part(0, 0.9), pieces.first(i), pieces.size(i), buffer.data());
    pack_feature_block(step.part(0.9, 1), buffer.topRows(pieces.size(i)), block);
    moments.merge(blocks.emplace_back(block, columns).moments());
    for (std::size_t row = 0; row < pieces.size(i); ++row)
      rows_.emplace_back(blocks[i].row(row), i);
  }
  const Standardization standardization = settle_scales(std::move(moments), problem, linear);
  conversions_.resize(blocks.size());
  stage.part(1, 1)
      .sized_for(static_cast<double>(rows * columns))
      .for_each(blocks.size(), [&](std::size_t i, unsigned) {
        conversions_[i] = blocks[i].conversion(standardization);
      });
}

std::uint64_t ResidentFeatures::bytes(std::size_t rows, std::size_t columns) {
  const Pieces pieces = resident_blocks(rows, columns);
  return pieces.count() * feature_block_size(pieces.largest() + 2, columns) * sizeof(float) +
         (pieces.largest() + 8) * columns * sizeof(double);
}

void ResidentFeatures::read(Index row, Index first, std::span<float> values) const {
  const auto [stored, block] = rows_[row];
  const auto& [slopes, shifts] = conversions_[block];
  convert(stored + first, &slopes[first], &shifts[first], values.size(), values.data());
}

Mat<float> ResidentFeatures::combine(const Stage& stage, const In<float>& coefficients) const {
  Mat<float> result(coefficients.rows(), columns_);
  const Pieces strips(columns_, 1536);
  const Pieces groups(rows_.size(), 64);
  const Task task = [&](Index strip, unsigned) {
    Mat<float> part(groups.largest(), strips.size(strip));
    for (std::size_t group = 0; group < groups.count(); ++group) {
      for (std::size_t i = 0; i < groups.size(group); ++i)
        read(groups.first(group) + i, strips.first(strip), {&part(i, 0), strips.size(strip)});
      multiply(groups.columns_of(coefficients, group), part.topRows(groups.size(group)),
               strips.columns_of(result, strip), 1, group == 0 ? 0 : 1);
    }
  };
  stage.sized_for(8 * static_cast<double>(rows_.size() * columns_)).for_each(strips.count(), task);
  return result;
}

}  // namespace shapejit::ridge
