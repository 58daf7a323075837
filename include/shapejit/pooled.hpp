#pragma once

#include "shapejit/any_model.hpp"

// The pooled shapelet model, which docs/pooled.md defines. Shapelet i gives the features 2i (its
// least distance) and 2i + 1 (its shortfall).
namespace shapejit {

class PooledShapeletTransform : public AnyModel {
 public:
  /// `classes` has the class of each series, or is empty where there are none.
  static PooledShapeletTransform fit(const Engine& engine, SeriesBatch series,
                                     std::span<const std::uint32_t> classes = {},
                                     const PooledOptions& options = {});
  static PooledShapeletTransform load(const std::filesystem::path& path);

 private:
  explicit PooledShapeletTransform(AnyModel model) : AnyModel(std::move(model)) {}
};

class PooledShapeletClassifier : public AnyModel {
 public:
  /// `class_weights` has one for each class. Empty means equal weights.
  static PooledShapeletClassifier fit(const Engine& engine, SeriesBatch series,
                                      const Labels& labels, const PooledOptions& options = {},
                                      std::span<const double> class_weights = {});
  static PooledShapeletClassifier load(const std::filesystem::path& path);

  /// Indices into class_names().
  std::vector<std::uint32_t> predict(const Engine& engine, SeriesBatch series) const {
    return predict_classes(engine, series);
  }

 private:
  explicit PooledShapeletClassifier(AnyModel model) : AnyModel(std::move(model)) {}
};

class PooledShapeletRegressor : public AnyModel {
 public:
  static PooledShapeletRegressor fit(const Engine& engine, SeriesBatch series,
                                     std::span<const double> targets,
                                     const PooledOptions& options = {});
  static PooledShapeletRegressor load(const std::filesystem::path& path);

  std::vector<double> predict(const Engine& engine, SeriesBatch series) const;

 private:
  explicit PooledShapeletRegressor(AnyModel model) : AnyModel(std::move(model)) {}
};

/// Compiles the kernels that a pooled fit needs, as shapejit::warm_up does for RDST.
EngineStatistics warm_up_pooled(const Engine& engine, std::span<const std::string> cpus = {});

}  // namespace shapejit
