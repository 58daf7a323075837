#pragma once

#include <vector>

#include "linalg/matrix.hpp"
#include "shapejit/linear_model.hpp"

namespace shapejit::ridge {

/// The solvers work on z_j = (f_j − centers[j]) · factors[j].
struct Standardization {
  std::vector<double> centers;  ///< The means, weighted as the series are.
  std::vector<double> factors;  ///< 1 / scale, or 0 for a constant feature.
};

/// Writes the mean and the population deviation of each column. Returns for each a bound on how far
/// a value is from the mean.
std::vector<double> measure_columns(const In<double>& features, double* means, double* deviations);

/// Turns a feature's deviation into its scale, and returns its factor. One that varies by no more
/// than rounding gets the scale 1 and the factor 0. Standardizing it would blow noise up to the
/// size of a signal, and a real value at prediction far beyond that.
double settle_scale(double mean, double& deviation, Index rows, double noise_level);

/// Moves one output that was fitted about the centers to the model's means.
void recenter(LinearModel& linear, Index output, const Standardization& standardization);

}  // namespace shapejit::ridge
