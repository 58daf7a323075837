#pragma once

#include <map>

#include "shapejit/any_model.hpp"

namespace shapejit {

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
  /// length that is absent has the finest that fits.
  std::map<std::size_t, double> grid_scales = {};

  bool operator==(const TransformParts&) const = default;
};

/// The Random Dilated Shapelet Transform. Shapelet i gives the features 3i (the least distance),
/// 3i + 1 (the first position that has it) and 3i + 2 (the number of windows closer than its
/// threshold).
struct ShapeletTransform : TypedModel<ShapeletTransform> {
  static constexpr std::string_view method_name = "rdst", kind_name = "transform";
  using TypedModel::TypedModel;

  /// Takes over shapelets from elsewhere. Throws InputError if the parts do not fit together.
  explicit ShapeletTransform(TransformParts parts);

  /// `classes` has the class of each series, or is empty where there are none.
  static ShapeletTransform fit(const Engine& engine, SeriesBatch series,
                               std::span<const std::uint32_t> classes = {},
                               const TransformOptions& options = {}) {
    return fitted(engine, series, {.labels = {{}, {classes.begin(), classes.end()}}}, options);
  }

  const TransformParts& parts() const;
  std::span<const Shapelet> shapelets() const { return parts().shapelets; }
};

}  // namespace shapejit
