#pragma once

#include <functional>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "rdst/evidence.hpp"
#include "shapejit/explanation.hpp"
#include "shapejit/transform.hpp"

namespace shapejit::detail {

/// Something that is taken of a shapelet's distances to the windows of a series.
struct Statistic {
  std::string_view name;
  std::string_view title;  ///< For a plot's axis.
  double presence;         ///< 1 if it grows as the pattern shows more, -1 if it shrinks, or 0.
  double (*of)(std::span<const double> distances, double threshold);
};

extern const Statistic least_distance, best_position, occurrences, shortfall;

/// Where features go: a row for each series.
struct FeatureRows {
  std::variant<double*, float*> first;
  std::size_t stride = 0;

  FeatureRows from_column(std::size_t column) const {
    return std::visit([&](auto* row) { return FeatureRows{row + column, stride}; }, first);
  }
};

using OriginChange = std::function<void(ShapeletOrigin&)>;

/// Shapelets, and the statistics that are taken of their distances. Its features are those of the
/// first shapelet, then those of the next. It is immutable, and takes series that have been
/// checked.
class Block {
 public:
  virtual ~Block() = default;

  virtual std::size_t size() const = 0;
  virtual Shapelet shapelet(std::size_t index) const = 0;
  virtual std::span<const Statistic* const> statistics() const = 0;
  virtual std::size_t channels() const = 0;
  /// Those that it reads of a series, in ascending order, or none if it reads all.
  virtual std::span<const std::uint32_t> channels_read() const { return {}; }
  /// A shorter series is extended, and that deserves a warning.
  virtual std::size_t min_length() const = 0;
  /// It bounds the values that a series may have.
  virtual Precision precision() const = 0;
  /// The name of the distances' type. Unless that is "float64", the features fit a float.
  virtual std::string_view arithmetic() const { return to_string(precision()); }
  /// A bound on its memory.
  virtual std::uint64_t bytes() const = 0;
  /// The ids of the signatures that it runs.
  virtual std::vector<unsigned> kernel_ids() const = 0;

  virtual void compute(const Engine& engine, SeriesBatch series, FeatureRows features) const = 0;
  virtual std::vector<double> profile(const Engine& engine, std::size_t shapelet,
                                      SeriesView series) const = 0;
  /// The distance, position and count of each shapelet.
  virtual std::vector<Contribution> matches(const Engine& engine, SeriesView series) const = 0;
  /// Puts the amount of each feature on the windows of the map's series that gave it its value.
  virtual void locate(const Engine& engine, std::span<const double> features,
                      std::span<const double> amounts, EvidenceMap& map) const = 0;
  /// The shapelets with these ascending indices, with the same features.
  virtual std::shared_ptr<const Block> subset(std::span<const std::size_t> indices) const = 0;
  /// For each feature, the deviation that rounding alone could give it on these training series.
  virtual std::vector<double> noise_levels(SeriesBatch series) const = 0;
  virtual std::shared_ptr<const Block> with_origins(const OriginChange& change) const = 0;
};

std::shared_ptr<const Block> rdst_block(ShapeletTransform transform);
/// Of a block that rdst_block() made.
const ShapeletTransform& transform_of(const Block& block);

/// Under precision int16, the steps to the unit that each length is computed with.
std::map<std::size_t, double> grid_scales_of(const ShapeletTransform& transform);
/// Whether its grids are those that it would have without TransformParts::grid_scales.
bool has_usual_grids(const ShapeletTransform& transform);

/// Compiles kernels as warm_up() does.
EngineStatistics warm_up_kernels(const Engine& engine, std::span<const unsigned> ids,
                                 std::span<const std::string> cpus);
/// Those that RDST needs under these options.
std::vector<unsigned> rdst_kernel_ids(const TransformOptions& options);

}  // namespace shapejit::detail
