#pragma once

#include <string>
#include <vector>

#include "base/stage.hpp"
#include "rdst/block.hpp"
#include "views/views.hpp"

namespace shapejit::model {

struct ViewedBlock {
  views::FittedView view;
  std::shared_ptr<const detail::Block> block;
};

/// Blocks side by side. It alone knows its columns' count, names and meaning. Shapelets are
/// numbered through all blocks, and all have the same statistics.
class FeatureSet {
 public:
  explicit FeatureSet(std::vector<ViewedBlock> blocks);

  std::span<const ViewedBlock> blocks() const { return blocks_; }
  const detail::Block& first() const { return *blocks_[0].block; }
  std::span<const detail::Statistic* const> statistics() const { return first().statistics(); }
  std::size_t shapelet_count() const { return shapelet_count_; }
  std::size_t columns() const { return shapelet_count_ * statistics().size(); }
  /// Appends names such as "shapelet7_count", with the shapelets numbered from `first` on.
  void name_columns(std::string_view prefix, std::size_t first,
                    std::vector<std::string>& names) const;
  std::uint64_t bytes() const;

  /// Of `count` series from `first` on. These functions take series that have been checked.
  void compute(const Engine& engine, const Stage& stage, SeriesBatch series, std::size_t first,
               std::size_t count, detail::FeatureRows features) const;
  std::vector<Contribution> matches(const Engine& engine, SeriesView series) const;
  std::vector<double> noise_levels(const RunOptions& run, SeriesBatch series) const;

  /// As Block::locate, onto the points of the series itself.
  void locate(const Engine& engine, SeriesView series, std::span<const double> features,
              std::span<const double> amounts, Matrix& points) const;
  /// The shapelets with these ascending indices.
  FeatureSet subset(std::span<const std::size_t> indices) const;
  FeatureSet with_origins(const detail::OriginChange& change) const;

 private:
  /// Calls visit(block, the series in its view, its part of the stage).
  template <class Visit>
  void for_each_block(const Stage& stage, SeriesBatch series, const Visit& visit) const;

  std::vector<ViewedBlock> blocks_;
  std::size_t shapelet_count_ = 0;
};

/// Throws InputError, naming the view, if it has made values too large for the precision.
void check_view(View view, SeriesBatch seen, Precision precision,
                std::span<const std::uint32_t> only = {});

}  // namespace shapejit::model
