#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shapejit/matrix.hpp"

namespace shapejit::model {

/// A column for each class: the single score s of two classes becomes (−s, s).
Matrix class_scores(Matrix scores);

/// Replaces each row by the softmax of its values divided by `temperature`.
void apply_softmax(Matrix& scores, double temperature);

/// Scores whose softmax is these probabilities.
Matrix logarithms_of(Matrix probabilities);

/// For each row, the first column that has its greatest value.
std::vector<std::uint32_t> best_classes(const Matrix& scores);

/// The temperature under which held-out scores give the true classes the greatest likelihood.
/// `distinct_share` is that of HoldOuts.
double fit_temperature(const Matrix& scores, std::span<const std::uint32_t> classes,
                       std::span<const double> weights, double distinct_share);

}  // namespace shapejit::model
