#pragma once

#include <cstddef>
#include <vector>

#include "base/bounded.hpp"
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

  /// Writes a row of scores for each row of features, which it overwrites with their inputs().
  void score(double* features, std::size_t rows, double* scores) const;

  /// Transforms and scores some series at a time. They must have passed the checks.
  Matrix score(const Engine& engine, const Stage& stage, const detail::FeatureSet& set,
               SeriesBatch series, const Visitor& visit = {}) const;

  /// What the slopes are multiplied with. It is 0 at a feature's mean, and never falls as that
  /// grows.
  double input(std::size_t j, double feature) const {
    return bound_((feature - means_[j]) * factors_[j]);
  }
  std::vector<double> inputs(std::span<const double> features) const;
  /// Of a feature less its mean, before the bound.
  std::span<const double> factors() const { return factors_; }
  std::span<const double> slopes(std::size_t output) const { return slopes_.row(output); }

  /// What one feature adds to one output.
  double term(std::size_t output, std::size_t j, double feature) const {
    return slopes_(output, j) * input(j, feature);
  }

 private:
  // Without a bound the scales go into the slopes, and the factors are 1.
  Matrix slopes_;
  std::vector<double> means_;
  std::vector<double> factors_;
  Bound<double> bound_;
  std::vector<double> intercepts_;
};

}  // namespace shapejit::model
