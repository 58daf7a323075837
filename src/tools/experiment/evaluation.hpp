#pragma once

#include "experiment/fitting.hpp"
#include "shapejit/evaluation.hpp"

namespace shapejit::experiment {

/// What models predicted for series that they were not fitted on.
struct Evaluation {
  std::optional<model::Pipeline> model;  ///< The last that was fitted.
  std::optional<Confusion> confusion;    ///< Unset for regression.
  std::vector<double> predicted;
  std::vector<double> targets;
  double fit_seconds = 0;
  double predict_seconds = 0;
};

Evaluation evaluate(const Engine& engine, const Dataset& train, const Dataset& test,
                    const FitSettings& settings);

/// On the folds of make_folds().
Evaluation cross_validate(const Engine& engine, const Dataset& data, std::size_t folds,
                          FitSettings settings);

/// The options for data that must have the channels of `train`, in their order.
ReadOptions options_like(const Dataset& train, ReadOptions options);

}  // namespace shapejit::experiment
