#pragma once

#include "base/stage.hpp"
#include "block/shapelet_block.hpp"

namespace shapejit::detail {

/// Blocks side by side. Shapelets and columns are numbered through all of them.
class FeatureSet {
 public:
  explicit FeatureSet(std::vector<ViewedBlock> blocks);

  std::span<const ViewedBlock> blocks() const { return blocks_; }
  std::size_t shapelet_count() const { return shapelet_count_; }
  std::size_t columns() const { return columns_; }
  std::uint64_t bytes() const;
  /// Whether floats hold its features exactly.
  bool fits_floats() const;
  std::vector<std::string> column_names(std::size_t shapelets_before) const;

  /// Of `count` series from `first` on. These functions take series that have been checked.
  void compute(const Engine& engine, const Stage& stage, SeriesBatch series, std::size_t first,
               std::size_t count, FeatureRows features) const;
  void compute(const Engine& engine, const Stage& stage, SeriesBatch series,
               std::span<const std::size_t> rows, FeatureRows features) const;
  std::vector<Contribution> matches(const Engine& engine, SeriesView series) const;
  std::vector<double> noise_levels(const RunOptions& run, SeriesBatch series) const;
  /// As Block::locate, onto the points of the series itself.
  void locate(const Engine& engine, SeriesView series, std::span<const double> features,
              std::span<const double> amounts, Matrix& points) const;

  /// The shapelets with these ascending indices, and nothing else.
  FeatureSet subset(std::span<const std::size_t> indices) const;
  FeatureSet with_origins(const OriginChange& change) const;

 private:
  /// Calls visit(viewed block, its first column, the series in its view, its part of the stage).
  template <class Visit>
  void for_each_block(const Stage& stage, SeriesBatch series, const Visit& visit) const;

  std::vector<ViewedBlock> blocks_;
  std::size_t shapelet_count_ = 0;
  std::size_t columns_ = 0;
};

/// Throws InputError, naming the view, if it has made values too large for the precision.
void check_view(View view, SeriesBatch seen, Precision precision,
                std::span<const std::uint32_t> only = {});

}  // namespace shapejit::detail
