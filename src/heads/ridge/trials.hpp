#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ridge/training_rows.hpp"

// The iterative solver has no inverse to give it held-out scores. It makes trial fits instead, each
// without a fifth of the series or less.
namespace shapejit::ridge {

/// Some series, each drawn with a chance in proportion to its weight, or for certain.
struct RowSample {
  std::vector<std::size_t> rows;  ///< Ascending.
  std::vector<double> counts;     ///< How many series each stands for.
};

/// Of all series with a weight, evenly over the classes or the range of the target.
RowSample draw_rows(const Matrix& targets, std::span<const double> weights, std::size_t wanted);

struct Trials {
  std::vector<std::uint8_t> omitted;  ///< For each series, bit t says that trial t goes without it.
  std::vector<RowSample> scored;      ///< For each trial.
  RowSample sample;                   ///< For the preconditioner.
};

/// One where that holds out enough independent series. Few groups, or few series with most of the
/// weight, need up to five, which then hold out every series once.
std::size_t trial_count(const RidgeProblem& problem);

/// There may be fewer trials than `count`. Throws InputError if there can be none.
Trials plan_trials(const RidgeProblem& problem, const TrainingRows& rows, std::size_t count,
                   std::size_t most_scored, std::size_t sample_size);

}  // namespace shapejit::ridge
