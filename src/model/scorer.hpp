#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "model/dense.hpp"
#include "model/stage.hpp"
#include "shapejit/explanation.hpp"
#include "shapejit/linear_model.hpp"
#include "shapejit/transform.hpp"

namespace shapejit::model {

/// A linear model, ready to score features. It sums in a fixed order and without BLAS, so a series
/// gets the same bits in any batch, at any thread count and on every CPU.
class Scorer {
 public:
  /// Throws InputError unless the model has this shape and only finite numbers.
  Scorer(const LinearModel& linear, std::size_t outputs, std::size_t features);

  /// Writes a row of scores for each row of features, which it overwrites.
  void score(Dense<double> features, Dense<double> scores) const;

  /// Transforms and scores block after block. The series must have passed the checks.
  Matrix score(const Engine& engine, const Stage& stage, const ShapeletTransform& transform,
               SeriesBatch series) const;

  /// Splits `sign` times one output between the shapelets.
  Explanation explain(const Engine& engine, const ShapeletTransform& transform, SeriesView series,
                      std::size_t output, double sign) const;

 private:
  Matrix slopes_;  ///< The weights divided by the scales.
  std::vector<double> means_;
  std::vector<double> intercepts_;
};

/// The name of the stage in which any model predicts.
inline constexpr std::string_view predict_stage = "predict";

/// Puts first the contributions that move the score most, in either direction.
void sort_strongest_first(std::vector<Contribution>& contributions);

}  // namespace shapejit::model
