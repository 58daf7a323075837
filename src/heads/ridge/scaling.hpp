#pragma once

#include <vector>

#include "linalg/matrix.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::ridge {

/// z_j = (f_j − centers[j]) · factors[j]
struct Standardization {
  std::vector<double> centers;
  std::vector<double> factors;  ///< 1 / scale, or 0 for a constant feature.
  double bound = 0;             ///< Of the features: it comes after a first z, and before a second.
};

/// Writes the mean and the population deviation of each column. Returns for each a bound on how far
/// a value is from the mean.
template <class Feature>
std::vector<double> measure_columns(const In<Feature>& features, double* means, double* deviations);

/// Turns a feature's deviation into its scale, and returns its factor. One that varies by no more
/// than rounding gets the scale 1 and the factor 0. Standardizing it would blow noise up to the
/// size of a signal, and a real value at prediction far beyond that.
double settle_scale(double mean, double& deviation, Index rows, double noise_level);

/// The factor that standardizes a bounded feature again. A feature that few series show would
/// otherwise lose most of its weight to the bound.
inline double bounded_factor(double deviation) {
  return deviation > 1e-6 ? 1 / deviation : 0;
}

/// Turns weights and intercepts that were fitted to the bounded features, so standardized, into
/// those of the bounded features themselves.
void unstandardize(RidgeFit& fit, const Standardization& standardization);

}  // namespace shapejit::ridge
