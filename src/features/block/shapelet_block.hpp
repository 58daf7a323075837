#pragma once

#include <functional>

#include "block/block.hpp"
#include "shapejit/explanation.hpp"
#include "shapejit/shapelet.hpp"

namespace shapejit::detail {

extern const Statistic least_distance, best_position, occurrences, shortfall;

using OriginChange = std::function<void(ShapeletOrigin&)>;

/// Shapelets, and the statistics that are taken of their distances. Its features are those of the
/// first shapelet, then those of the next.
class ShapeletBlock : public Block {
 public:
  virtual std::size_t size() const = 0;
  virtual Shapelet shapelet(std::size_t index) const = 0;
  virtual std::span<const Statistic* const> statistics() const = 0;
  /// By how many deviations a faint pattern shows less than in the average series.
  virtual double faintness() const = 0;
  virtual std::vector<double> profile(const Engine& engine, std::size_t shapelet,
                                      SeriesView series) const = 0;
  /// The distance, position and count of each shapelet.
  virtual std::vector<Contribution> matches(const Engine& engine, SeriesView series) const = 0;
  /// The shapelets with these ascending indices, with the same features.
  virtual std::shared_ptr<const Block> subset(std::span<const std::size_t> indices) const = 0;
  virtual std::shared_ptr<const Block> with_origins(const OriginChange& change) const = 0;

  std::size_t columns() const final { return size() * statistics().size(); }
  void name_columns(std::size_t shapelets_before, std::vector<std::string>& names) const final;
  std::vector<double> onsets() const final;
  const ShapeletBlock* shapelets() const final { return this; }
};

void save_origin(ChunkWriter& out, const ShapeletOrigin& origin);
ShapeletOrigin load_origin(ChunkReader& in);

}  // namespace shapejit::detail
