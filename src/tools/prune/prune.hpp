#pragma once

#include "model/fit.hpp"

namespace shapejit::prune {

/// A model of at most `count` of the shapelets, which imitates the given one on the series and on
/// variations of them. Of `answers`, only the classes, as indices into the model's, or the targets
/// are read.
model::Pipeline prune(const Engine& engine, const model::Pipeline& full, SeriesBatch series,
                      const model::Answers& answers, std::size_t count, std::uint64_t seed);

/// The answers for these labels. Throws InputError for one that is no class of the model.
model::Answers answers_for(const model::Pipeline& full, std::span<const std::string> labels);

}  // namespace shapejit::prune
