#pragma once

#include <chrono>

#include "base/fail.hpp"
#include "shapejit/any_model.hpp"

namespace shapejit::evaluating {

inline bool is_regression(const FitSettings& settings, const Dataset& train) {
  if (!settings.regression && train.may_have_targets)
    reject(
        "{}: the labels are whole numbers that hardly repeat; use {} if they are targets, or else "
        "{}",
        train.source, option_named("regression"), option_named("classification"));
  return settings.regression.value_or(!train.targets.empty());
}

/// The labels as numbers. Throws InputError for one that is no number.
std::vector<double> targets_of(const Dataset& data);

/// Throws InputError if the data has no labels.
void require_labels(const Dataset& data);

/// Throws InputError unless the series have as many channels as the training data.
void require_channels(const Dataset& test, const Dataset& train);

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace shapejit::evaluating
