#pragma once

#include <cstddef>
#include <vector>

#include "block/feature_set.hpp"
#include "shapejit/linear_model.hpp"

namespace shapejit::model {

/// A linear model, ready to score features. It sums in a fixed order, so a series
/// gets the same bits in any batch, at any thread count and on every CPU.
class Scorer {
 public:
  /// Is shown the features of one series after another.
  using Visitor = std::function<void(std::span<const double>)>;

  /// Throws InputError unless the model has this shape and only finite numbers.
  Scorer(const LinearModel& linear, std::size_t outputs, std::size_t features);

  /// Writes a row of scores for each row of features, which it overwrites.
  void score(double* features, std::size_t rows, double* scores) const;

  /// Transforms and scores some series at a time. They must have passed the checks.
  Matrix score(const Engine& engine, const Stage& stage, const detail::FeatureSet& set,
               SeriesBatch series, const Visitor& visit = {}) const;

  std::span<const double> slopes(std::size_t output) const { return slopes_.row(output); }

  /// What one feature adds to one output.
  double term(std::size_t output, std::size_t j, double feature) const {
    return slopes_(output, j) * (feature - means_[j]);
  }

 private:
  Matrix slopes_;  ///< The weights divided by the scales.
  std::vector<double> means_;
  std::vector<double> intercepts_;
};

}  // namespace shapejit::model
