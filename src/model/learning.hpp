#pragma once

#include <span>

#include "ridge/ridge.hpp"
#include "series/relations.hpp"
#include "shapejit/recipe.hpp"

namespace shapejit::model {

/// Throws InputError for bad labels or weights.
void check_classes(const Labels& labels, std::span<const double> class_weights);
/// Targets of ±1, for labels and weights that have been checked.
ridge::RidgeProblem one_against_the_rest(const Labels& labels,
                                         std::span<const double> class_weights);
/// Both, for series that must have two classes or more.
ridge::RidgeProblem classification_problem(const Labels& labels,
                                           std::span<const double> class_weights);

/// Throws InputError for a target that is not finite, or too large.
ridge::RidgeProblem regression_problem(std::span<const double> targets, std::size_t each = 1);

/// Multiplies the weights of the rows, unless there are none. Throws InputError for bad ones.
void apply_sample_weights(ridge::RidgeProblem& problem, std::span<const double> weights);

/// Throws InputError unless there are no groups or one for each series, and so on.
void check_relations(const Answers& answers, std::size_t series_count);
/// What plan_of() needs of series.
std::vector<std::uint8_t> traces_of(const RunOptions& run, SeriesBatch series);
/// Which series are held out together, by their answers and their traces.
series::HoldOutPlan plan_of(const RunOptions& run, std::span<const std::uint8_t> bytes,
                            const Answers& answers, std::size_t series_count);

}  // namespace shapejit::model
