#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "shapejit/engine.hpp"
#include "shapejit/matrix.hpp"
#include "shapejit/options.hpp"
#include "shapejit/series.hpp"

namespace shapejit {

namespace detail {
struct Front;
struct TransformPlan;
}  // namespace detail

/// Where a shapelet was taken from.
struct ShapeletOrigin {
  std::size_t series = 0;  ///< An index into the training series.
  std::size_t start = 0;
  std::optional<std::uint32_t> class_index;

  bool operator==(const ShapeletOrigin&) const = default;
};

struct Shapelet {
  /// length() values for each of `channels`, channel after channel; z-normalized if `normalized`.
  std::vector<double> values;
  std::vector<std::uint32_t> channels;  ///< Ascending.
  std::size_t dilation = 1;
  double threshold = 0;
  bool normalized = false;
  std::optional<ShapeletOrigin> origin;
  /// Window p, and the start p of an origin, begin at the point p − padding. It is 0 in RDST.
  std::size_t padding = 0;

  std::size_t length() const { return channels.empty() ? 0 : values.size() / channels.size(); }
  /// The number of points from a window's first to its last.
  std::size_t span() const { return (length() - 1) * dilation + 1; }

  bool operator==(const Shapelet&) const = default;
};

/// Everything that a fitted transform consists of.
struct TransformParts {
  std::vector<Shapelet> shapelets;
  /// One for each channel of the series: a window with at most this deviation normalizes to zeros.
  std::vector<double> flat_limits;
  /// Shorter series are extended by their last value. No shapelet spans more.
  std::size_t min_length = 0;
  Precision precision = Precision::float64;  ///< Never automatic.
  bool phase_invariance = false;
  bool normalize_output = false;
  /// Under precision int16, the steps to the unit for each shapelet length. A fit sets them. A
  /// length that is absent has those of the first release.
  std::map<std::size_t, double> grid_scales = {};

  bool operator==(const TransformParts&) const = default;
};

/// A fitted Random Dilated Shapelet Transform: immutable data, cheap to copy and safe to share
/// between threads. Shapelet i gives the features 3i (the least distance), 3i + 1 (the first
/// position that has it) and 3i + 2 (the number of windows closer than its threshold).
class ShapeletTransform {
 public:
  static constexpr std::size_t features_per_shapelet = 3;

  /// Samples shapelets. `classes` has the class of each series, or is empty where there are none.
  static ShapeletTransform fit(const Engine& engine, SeriesBatch series,
                               std::span<const std::uint32_t> classes = {},
                               const TransformOptions& options = {});

  /// Takes over shapelets from elsewhere. Throws InputError if the parts do not fit together.
  explicit ShapeletTransform(TransformParts parts);

  const TransformParts& parts() const;
  std::span<const Shapelet> shapelets() const { return parts().shapelets; }
  std::size_t channels() const { return parts().flat_limits.size(); }
  std::size_t feature_count() const { return features_per_shapelet * shapelets().size(); }

  Matrix transform(const Engine& engine, SeriesBatch series) const;
  /// Writes series.size() rows of feature_count() values to the caller's memory.
  void transform(const Engine& engine, SeriesBatch series, std::span<double> features) const;
  void transform(const Engine& engine, SeriesBatch series, std::span<float> features) const;

  /// The distance from one shapelet to each window of a series.
  std::vector<double> distance_profile(const Engine& engine, std::size_t shapelet,
                                       SeriesView series) const;

 private:
  friend struct detail::TransformPlan;
  ShapeletTransform() = default;

  std::shared_ptr<const detail::TransformPlan> plan_;
};

}  // namespace shapejit
