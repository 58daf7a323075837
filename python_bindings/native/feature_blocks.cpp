// What a worker of a cluster does: it makes blocks of features, holds them, and answers the passes
// of the iterative solver over them.
#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "members.hpp"
#include "model/feature_block.hpp"
#include "model/views.hpp"
#include "run.hpp"
#include "transform/features.hpp"

namespace shapejit::python {
namespace {

using model::Dense;
using model::FeatureBlock;
using PackedBlocks = std::vector<InputArray<float>>;
/// The centers and the factors.
using StandardizationArrays = std::pair<InputArray<double>, InputArray<double>>;

/// For each member, a transform with a blank shapelet of each length. It needs the member's
/// kernels, and is the same for all models that need those.
std::vector<SavedModel> miniatures(const SavedModel& saved) {
  std::vector<SavedModel> result;
  for (std::size_t member = 0; member < member_count(saved); ++member) {
    const TransformParts& whole = transform_of(saved, member).parts();
    std::set<std::size_t> lengths;
    for (const Shapelet& shapelet : whole.shapelets) lengths.insert(shapelet.length());
    TransformParts parts{.flat_limits = std::vector<double>(whole.flat_limits.size()),
                         .min_length = *lengths.rbegin(),
                         .precision = whole.precision};
    for (const std::size_t length : lengths) {
      parts.shapelets.push_back({.values = std::vector<double>(length), .channels = {0}});
    }
    result.push_back({ShapeletTransform(std::move(parts))});
  }
  return result;
}

PackedBlocks pack_features(const Run& run, const SavedModel& saved, std::size_t member,
                           py::handle series) {
  const ShapeletTransform& transform = transform_of(saved, member);
  const std::size_t columns = transform.feature_count();
  const auto views = view_all(series);
  const model::Pieces pieces(views.size(), model::rows_per_feature_block(columns));
  PackedBlocks blocks;
  std::vector<std::span<float>> places;
  for (std::size_t i = 0; i < pieces.count(); ++i) {
    const std::size_t size = model::feature_block_size(pieces.size(i), columns);
    places.emplace_back(blocks.emplace_back(static_cast<py::ssize_t>(size)).mutable_data(), size);
  }
  run([&](const Engine& engine) {
    const model::Stage stage(engine.run_options(), "transform");
    const auto [view, scale] = view_of(saved, member);
    const model::ViewedSeries viewed(stage, view, scale, views);
    check_input(engine, transform, viewed.series());
    const model::DenseBuffer<double> buffer(pieces.largest(), columns);
    for (std::size_t i = 0; i < pieces.count(); ++i) {
      const Dense<double> features = buffer.row_range(0, pieces.size(i));
      compute_features(engine, transform, pieces.part_of(viewed.series(), i), features.values());
      model::pack_feature_block(stage, features, places[i]);
    }
  });
  return blocks;
}

py::tuple block_moments(const PackedBlocks& blocks, std::size_t columns) {
  model::ColumnMoments all;
  for (const auto& block : blocks) all.merge(FeatureBlock(values_of(block), columns).moments());
  return py::make_tuple(all.rows, to_array(std::move(all.means)),
                        to_array(std::move(all.deviations)));
}

/// The blocks of consecutive series, for one pass.
class HeldBlocks {
 public:
  HeldBlocks(const PackedBlocks& blocks, const StandardizationArrays& arrays)
      : standardization{copy_of(arrays.first), copy_of(arrays.second)} {
    for (const auto& block : blocks)
      rows += blocks_.emplace_back(values_of(block), columns()).rows();
  }

  std::size_t columns() const { return standardization.centers.size(); }

  /// Calls visit(block, its first row) without the GIL.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const py::gil_scoped_release released;
    std::size_t first = 0;
    for (const FeatureBlock& block : blocks_) {
      visit(block, first);
      first += block.rows();
    }
  }

  /// The sum of what product(block, its first row, result) writes.
  template <class Product>
  py::array sum(std::size_t height, const Product& product) const {
    const model::DenseBuffer<float> term(height, columns());
    py::array_t<float> total({height, columns()});
    const std::span<float> values(total.mutable_data(), term.values().size());
    std::ranges::fill(values, 0.0F);
    for_each([&](const FeatureBlock& block, std::size_t first) {
      product(block, first, term);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += term.data[i];
    });
    return total;
  }

  model::Standardization standardization;
  std::size_t rows = 0;

 private:
  std::vector<FeatureBlock> blocks_;
};

Dense<const float> as_dense(const InputArray<float>& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.shape(0)),
          static_cast<std::size_t>(matrix.shape(1))};
}

py::array gather_rows(const PackedBlocks& blocks, const StandardizationArrays& arrays,
                      const InputArray<std::size_t>& ascending) {
  const HeldBlocks held(blocks, arrays);
  const std::span<const std::size_t> indices = values_of(ascending);
  py::array_t<float> gathered({indices.size(), held.columns()});
  const Dense<float> result{gathered.mutable_data(), indices.size(), held.columns()};
  held.for_each([&](const FeatureBlock& block, std::size_t first) {
    const auto begin = std::ranges::lower_bound(indices, first);
    std::vector<std::size_t> own(begin, std::ranges::lower_bound(indices, first + block.rows()));
    for (std::size_t& row : own) row -= first;
    block.gather(held.standardization, own, result.row_range(begin - indices.begin(), own.size()));
  });
  return gathered;
}

py::array combine_rows(const PackedBlocks& blocks, const StandardizationArrays& arrays,
                       const InputArray<float>& coefficients) {
  const HeldBlocks held(blocks, arrays);
  const Dense<const float> all = as_dense(coefficients);
  if (all.rows != held.rows) throw py::value_error("the coefficients do not match the blocks");
  return held.sum(all.columns,
                  [&](const FeatureBlock& block, std::size_t first, Dense<float> term) {
                    block.combine(held.standardization, all.row_range(first, block.rows()), term);
                  });
}

py::array normal_product(const PackedBlocks& blocks, const StandardizationArrays& arrays,
                         const InputArray<double>& row_weights, const InputArray<float>& matrix) {
  const HeldBlocks held(blocks, arrays);
  const std::span<const double> weights = values_of(row_weights);
  const Dense<const float> directions = as_dense(matrix);
  if (weights.size() != held.rows || directions.columns != held.columns()) {
    throw py::value_error("the weights or the directions do not match the blocks");
  }
  return held.sum(directions.rows,
                  [&](const FeatureBlock& block, std::size_t first, Dense<float> term) {
                    block.normal_product(held.standardization, weights.subspan(first, block.rows()),
                                         directions, term);
                  });
}

}  // namespace

void bind_feature_blocks(py::module_& module) {
  module.def("miniatures", &miniatures);
  module.def("has_float64_features", [](const SavedModel& saved) {
    return transform_of(saved, 0).parts().precision == Precision::float64;
  });
  module.def("rows_per_feature_block", &model::rows_per_feature_block);
  module.def("pack_features", &pack_features);
  module.def("block_moments", &block_moments);
  module.def("gather_rows", &gather_rows);
  module.def("combine_rows", &combine_rows);
  module.def("normal_product", &normal_product);
}

}  // namespace shapejit::python
