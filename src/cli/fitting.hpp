#pragma once

#include <chrono>
#include <string_view>

#include "shapejit/dataset.hpp"
#include "shapejit/model_file.hpp"

namespace shapejit::cli {

struct FitSettings {
  TransformOptions transform;
  bool ensemble = false;
  /// With neither, the data decides.
  bool regression = false;
  bool classification = false;

  /// Throws InputError for settings that are wrong whatever the data.
  void validate() const;
  bool is_regression(const Dataset& train) const;
};

/// Fits the kind of model that the settings and the data call for. Errors name the data's file.
Model fit_model(const Engine& engine, const Dataset& train, const FitSettings& settings);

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

}  // namespace shapejit::cli
