#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "rdst/plan.hpp"
#include "shapejit/engine.hpp"

// The steps of fitting, as docs/algorithm.md numbers them.
namespace shapejit::detail {

/// The first element of each random stream's path. Changing one changes every model.
enum Stream : std::uint64_t { source_stream, shape_stream, start_stream, threshold_stream };

struct TrainingSet {
  SeriesBatch series;
  std::span<const std::uint32_t> classes;  ///< May be empty.
  const TransformOptions& options;
  std::size_t min_length = 0;
  /// The series that shapelets and thresholds come from, ordered by class and then by index.
  std::vector<std::size_t> sources;

  std::size_t length_of(std::size_t index) const {
    return std::max(series[index].length(), min_length);
  }
  std::uint32_t class_of(std::size_t index) const { return classes.empty() ? 0 : classes[index]; }
};

/// All of a shapelet but its place.
struct Shape {
  std::size_t length = 0;
  std::size_t dilation = 0;
  bool normalized = false;
  std::vector<std::uint32_t> channels;  ///< Empty means all.
  std::optional<ShapeletOrigin> origin;
};

/// Steps 1 and 2: max_shapelets shapes, less those that surely find no start.
std::vector<Shape> draw_shapes(const RunOptions& run, const TrainingSet& set,
                               std::span<const std::size_t> lengths);

/// Step 3: gives an origin to each shape for which one is admissible.
void draw_starts(const RunOptions& run, const TrainingSet& set, std::span<Shape> shapes);

/// Step 4: sets the thresholds in the plan's parts.
void draw_thresholds(const Engine& engine, const TrainingSet& set, TransformPlan& plan);

/// Takes all steps. The series must have passed the checks of float64.
std::shared_ptr<TransformPlan> sample_plan(const Engine& engine, SeriesBatch series,
                                           std::span<const std::uint32_t> classes,
                                           const TransformOptions& options);

}  // namespace shapejit::detail
