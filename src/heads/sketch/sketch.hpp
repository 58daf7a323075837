#pragma once

#include <cstdint>
#include <vector>

#include "ridge/ridge.hpp"

// Going on with a ridge without its training series. docs/service.md gives the algebra.
namespace shapejit::sketch {

/// Stands for the scatter matrix of the inputs that a ridge has seen, as Bᵀ·B plus a multiple of
/// the identity. The inputs are the features standardized, bounded and standardized again.
struct Sketch {
  double alpha = 0;
  double weight = 0;               ///< Of all series so far.
  double lost = 0;                 ///< The part of the trace that is not in B.
  std::vector<double> means = {};  ///< Of the inputs.
  /// B, row after row, in a step for each row.
  std::vector<double> steps = {};
  std::vector<std::int16_t> levels = {};

  /// Throws InputError unless it can be that of so many features.
  void check(std::size_t columns) const;
};

/// That of the series which `fit` was fitted to. Of that it reads the linear model and deviations.
Sketch summarize(const Stage& stage, const MemoryBudget& budget, const ridge::RidgeFit& fit,
                 const ridge::RidgeProblem& problem, const ridge::Producer& produce);

/// Takes in more series: it changes the weights, the intercepts and the sketch, and sets the
/// held-out scores of some. Those are from the old series and the other new ones.
void update(const Stage& stage, const MemoryBudget& budget, const ridge::RidgeProblem& problem,
            const ridge::Producer& produce, ridge::RidgeFit& fit, Sketch& sketch);

}  // namespace shapejit::sketch
