#pragma once

#include <chrono>

#include "model/pipeline.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::experiment {

struct FitSettings {
  Recipe recipe;
  /// Whether the labels are targets and not classes. Unset means that the data decides.
  std::optional<bool> regression;
  std::optional<std::size_t> keep = {};  ///< Prune the model to so many shapelets.

  bool is_regression(const Dataset& train) const {
    return regression.value_or(!train.targets.empty());
  }
};

/// Fits the kind of model that the settings and the data call for. Errors name the data's file.
model::Pipeline fit_model(const Engine& engine, const Dataset& train, const FitSettings& settings);

/// The labels as numbers. Throws InputError for one that is no number.
std::vector<double> targets_of(const Dataset& data);

/// Throws InputError if the data has no labels.
void require_labels(const Dataset& data);

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace shapejit::experiment
