#pragma once

#include <cstdint>

#include "model/fit_ridge.hpp"
#include "model/scorer.hpp"
#include "shapejit/classifier.hpp"

namespace shapejit::detail {

/// What is behind a Classifier. Scoring takes series that have passed the checks.
struct ClassifierState {
  explicit ClassifierState(ClassifierParts given);

  static Classifier fit(const Engine& engine, SeriesBatch series, const Labels& labels,
                        const ClassifierOptions& options, const model::HeldBeside& beside);
  static const ClassifierState& of(const Classifier& classifier) { return *classifier.state_; }

  /// One column for each class.
  Matrix scores(const Engine& engine, const model::Stage& stage, SeriesBatch series) const;
  Explanation explain(const Engine& engine, SeriesView series, std::uint32_t class_index) const;

  ClassifierParts parts;
  model::Scorer scorer;
};

}  // namespace shapejit::detail
