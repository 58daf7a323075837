#pragma once

#include "model/pipeline.hpp"
#include "shapejit/labels.hpp"

namespace shapejit::model {

/// What a model is to learn.
struct Answers {
  Task task = Task::transform;
  Labels labels;  ///< For a transform they are optional, and guide the thresholds.
  std::vector<double> class_weights;
  std::vector<double> targets;  ///< Series after series.
  /// Fit with the classes in the order of Labels::from_text, so that the model does not depend on
  /// the order of their names. It still answers in that order.
  bool sorts_classes = false;
  std::size_t targets_each = 1;
  std::vector<double> sample_weights = {};  ///< One for each series. Empty means equal weights.
};

Pipeline fit(const Engine& engine, SeriesBatch series, const Answers& answers,
             const Recipe& recipe);

/// The first step of a fit: the feature set of each of the method's members.
std::vector<FeatureSet> sample_features(const Engine& engine, SeriesBatch series,
                                        std::span<const std::uint32_t> classes,
                                        const Recipe& recipe);

/// The kernels that a fit may need, on series of an ordinary length.
std::vector<unsigned> kernel_ids_of(const Recipe& recipe);

/// An engine that reports an ensemble's stages with the view after their names. `engine` must
/// outlive it.
Engine engine_for_member(const Engine& engine, Method method, View view);

}  // namespace shapejit::model
