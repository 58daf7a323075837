#pragma once

#include "shapejit/linear_model.hpp"

// How unlike the training series a series is: the mean square of some of its standardized features.
namespace shapejit::model {

double atypicality(const LinearModel& linear, std::span<const double> features);

/// Keeps enough of the training features, as they pass, to measure some series afterwards.
class FeatureSample {
 public:
  FeatureSample(std::size_t rows, std::size_t columns);

  /// Takes the features of one series.
  template <class Feature>
  void add(std::size_t row, const Feature* features);
  /// Ascending. Each is what it would be had the series not been among the training series.
  std::vector<double> atypicalities(const LinearModel& linear) const;

 private:
  std::size_t rows_;
  std::size_t columns_;
  std::size_t row_stride_;
  Matrix kept_;
};

}  // namespace shapejit::model
