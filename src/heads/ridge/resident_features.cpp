#include "ridge/resident_features.hpp"

#include <utility>

#include "base/pages.hpp"
#include "base/random.hpp"
#include "linalg/integer_gram.hpp"

namespace shapejit::ridge {
namespace {

Pieces resident_blocks(std::size_t rows, std::size_t columns) {
  return {rows, std::clamp<std::size_t>((1 << 20) / columns, 64, 1024)};
}

Pieces resident_strips(std::size_t columns) {
  return {columns, StandardizedBlock::strip_columns};
}

}  // namespace

ResidentFeatures::ResidentFeatures(const Stage& stage, std::size_t columns,
                                   const RidgeProblem& problem, const Producer& produce,
                                   LinearModel& linear)
    : columns_(columns),
      pieces_(resident_blocks(problem.targets.rows(), columns)),
      strips_(resident_strips(columns)),
      storage_(pieces_.count(), feature_block_size(pieces_.largest(), columns)) {
  share_page_faults(stage.part(0, 0), storage_.memory());
  BlockPacker packer(produce, pieces_.largest(), columns);
  std::vector<std::span<Level>> blocks;
  ColumnMoments moments;
  for (std::size_t i = 0; i < pieces_.count(); ++i) {
    blocks.emplace_back(&storage_.all()(i, 0), feature_block_size(pieces_.size(i), columns));
    packer.pack(stage.step(i, pieces_.count()), rows_from(pieces_.first(i), pieces_.size(i)),
                blocks[i], &moments);
  }
  const Standardization first = settle_scales(std::exchange(moments, {}), problem, linear);
  for (const std::span<Level> block : blocks)
    bound_feature_block(stage.part(1, 1), first, block, &moments);
  standardization_ = standardize_bounded(std::move(moments), problem.bound);
  scale_.emplace(standardization_);
  blocks_.reserve(blocks.size());
  for (const auto block : blocks) blocks_.emplace_back(FeatureBlock(block, columns), *scale_);
}

std::uint64_t ResidentFeatures::bytes(std::size_t rows, std::size_t columns, std::size_t width) {
  const Pieces pieces = resident_blocks(rows, columns);
  const std::size_t strips = resident_strips(columns).count();
  return pieces.count() * feature_block_size(pieces.largest() + 4, columns) * sizeof(Level) +
         (pieces.largest() + 10) * columns * sizeof(double) + integer_gram_bytes(rows) +
         width * (strips * rows + 3 * columns) * sizeof(float);
}

Mat<double> ResidentFeatures::gram(const Stage& stage, Index folded) const {
  std::vector<float> signs(columns_, 1);
  Random random(0);
  for (Index j = folded; j < columns_; ++j)
    signs[j] = static_cast<float>(random.bits() % 2 * 2) - 1;
  std::vector<std::size_t> block_of_row;
  for (std::size_t i = 0; i < pieces_.count(); ++i) block_of_row.resize(pieces_.first(i + 1), i);
  const RowReader read = [&](Index row, Index first, std::span<float> values) {
    const std::size_t block = block_of_row[row];
    std::ranges::fill(values, 0);
    for (; first < columns_; first += folded) {
      blocks_[block].add_row(row - pieces_.first(block), first, &signs[first],
                             values.first(std::min(std::ssize(values), columns_ - first)));
    }
  };
  Mat<double> gram = large_matrix<double>(std::ssize(block_of_row), std::ssize(block_of_row));
  const Pieces bands(gram.rows(), divide_up(1 << 18, gram.rows()));
  stage.part(0, 0).for_each(bands.count(),
                            [&](Index band, unsigned) { bands.rows_of(gram, band).setZero(); });
  add_integer_gram(stage, read, folded, gram);
  return gram;
}

void ResidentFeatures::for_each_strip(
    const Stage& stage, const In<float>& coefficients,
    const std::function<void(Index, Index, const In<float>&)>& use) const {
  const ParallelTask task = [&](Index strip, unsigned) {
    Mat<float> part = Mat<float>::Zero(coefficients.rows(), strips_.size(strip));
    for (std::size_t i = 0; i < blocks_.size(); ++i)
      blocks_[i].add_combinations(pieces_.columns_of(coefficients, i), strips_.first(strip), part);
    use(strip, strips_.first(strip), part);
  };
  stage.sized_for(8 * static_cast<double>(storage_.memory().size()))
      .for_each(strips_.count(), task);
}

Mat<float> ResidentFeatures::combine(const Stage& stage, const In<float>& coefficients) const {
  Mat<float> result(coefficients.rows(), columns_);
  for_each_strip(stage, coefficients, [&](Index, Index first, const In<float>& part) {
    result.middleCols(first, part.cols()) = part;
  });
  return result;
}

Mat<double> ResidentFeatures::times_gram(const Stage& stage, const In<float>& coefficients) const {
  const Index width = coefficients.rows();
  Mat<float> terms = Mat<float>::Zero(strips_.count() * width, coefficients.cols());
  for_each_strip(stage, coefficients, [&](Index strip, Index first, const In<float>& part) {
    // The last blocks are still in the cache.
    for (std::size_t i = blocks_.size(); i-- > 0;)
      blocks_[i].add_projections(part, first,
                                 pieces_.columns_of(terms.middleRows(strip * width, width), i));
  });
  Mat<double> sum = Mat<double>::Zero(width, coefficients.cols());
  for (Index row = 0; row < terms.rows(); row += width)
    sum += terms.middleRows(row, width).cast<double>();
  return sum;
}

}  // namespace shapejit::ridge
