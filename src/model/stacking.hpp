#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "shapejit/matrix.hpp"

// The weights of a stack. docs/stacked.md defines them.
namespace shapejit::model {

/// What the members made of series that all of them held out.
struct Trials {
  std::vector<Matrix> scores;  ///< For each member, with a column for each class or target.
  std::vector<double> priors;
  /// Of the series. They add up to the number of distinct ones.
  std::vector<double> weights;
};

/// The weights of the members' scores. They add up to 1, and those that would be tiny are 0.
std::vector<double> weights_for_classes(const Trials& trials, std::span<const double> temperatures,
                                        std::span<const std::uint32_t> classes);
std::vector<double> weights_for_targets(const Trials& trials, const Matrix& targets);

/// A member's score of a class becomes its gain times that score, plus the class's offset. Two
/// classes have one score.
struct Corrections {
  Matrix gains;  ///< A row for each member.
  std::vector<double> offsets;
};

/// Of a stack with these shares, and this temperature. There must be some series.
Corrections corrections_for(const Trials& trials, std::span<const double> temperatures,
                            std::span<const std::uint32_t> classes, std::span<const double> shares,
                            double temperature);

/// So that the last bits of exp() and log() do not show in a model.
inline double in_whole_steps(double x) {
  return std::round(x * 1024) / 1024;
}

/// The w ≥ `least` that minimizes w'Qw / 2 − aim'w. The search begins at `start`.
std::vector<double> least_of_quadratic(const Matrix& curvature, const std::vector<double>& aim,
                                       std::vector<double> start, const std::vector<double>& least);

/// Adds the scores, times the weight.
void add_weighted(const Matrix& scores, double weight, Matrix& all);

}  // namespace shapejit::model
