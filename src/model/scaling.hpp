#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "model/dense.hpp"
#include "shapejit/linear_model.hpp"
#include "shapejit/transform.hpp"

namespace shapejit::model {

/// The solvers work on z_j = (f_j − centers[j]) · factors[j].
struct Standardization {
  std::vector<double> centers;  ///< The means, weighted as the series are.
  std::vector<double> factors;  ///< 1 / scale, or 0 for a constant feature.
};

/// Writes the mean and the population deviation of each column.
void measure_columns(Dense<const double> features, double* means, double* deviations);

/// Turns a feature's deviation into its scale, and returns its factor. One that varies by no more
/// than rounding gets the scale 1 and the factor 0. Standardizing it would blow noise up to the
/// size of a signal, and a real value at prediction far beyond that.
double settle_scale(double mean, double& deviation, std::size_t rows, double noise_level);

/// Moves one output that was fitted about the centers to the model's means.
void recenter(LinearModel& linear, std::size_t output, const Standardization& standardization);

/// For each feature, the deviation that rounding alone could give it on the training series. It
/// follows their unit and offset.
std::vector<double> noise_levels(const ShapeletTransform& transform, SeriesBatch series);

}  // namespace shapejit::model
