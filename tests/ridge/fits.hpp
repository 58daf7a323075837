#pragma once

#include "linalg/factorizations.hpp"
#include "linalg/multiply.hpp"
#include "model/learning.hpp"
#include "model/probabilities.hpp"
#include "ridge/exact_ridge.hpp"
#include "support/problems.hpp"

namespace shapejit::ridge {

using namespace model;

inline RidgeFit exact_fit(Matrix features, const RidgeProblem& problem, unsigned threads = 1) {
  const RunOptions run{.threads = threads};
  return fit_exact_ridge({run, "ridge"}, mapped(features), problem);
}

inline Producer rows_of(const Matrix& features) {
  return {[&](const Stage&, std::span<const std::size_t> rows, double* block) {
    for (const std::size_t row : rows) block = std::ranges::copy(features.row(row), block).out;
  }};
}

inline double relative_distance(const In<double>& found, const In<double>& expected) {
  return (found - expected).norm() / expected.norm();
}

inline Matrix scores_of(const LinearModel& linear, const Matrix& features) {
  Matrix scores(features.rows(), linear.intercepts.size());
  for (std::size_t i = 0; i < scores.rows(); ++i) {
    for (std::size_t k = 0; k < scores.columns(); ++k)
      scores(i, k) = test::linear_score(linear, features.row(i), k);
  }
  return scores;
}

/// Ridge as RidgeProblem defines it, by the textbook.
class PlainRidge {
 public:
  /// The features' scales are those of the `measured` series, or of all.
  explicit PlainRidge(const Matrix& features, std::vector<std::size_t> measured = {},
                      double bound = bound_for_classes)
      : design_(features.rows(), features.columns() + 1) {
    for (std::size_t i = 0, count = measured.empty() ? features.rows() : 0; i < count; ++i)
      measured.push_back(i);
    const auto standardize = [&](std::vector<double>& values) {
      const auto count = static_cast<double>(measured.size());
      double mean = 0;
      double squares = 0;
      for (const std::size_t i : measured) mean += values[i] / count;
      for (const std::size_t i : measured) squares += std::pow(values[i] - mean, 2) / count;
      const bool varies = std::ranges::min(values) != std::ranges::max(values);
      for (double& value : values) value = varies ? (value - mean) / std::sqrt(squares) : 0;
    };
    std::vector<double> column(features.rows());
    for (std::size_t j = 0; j < features.columns(); ++j) {
      for (std::size_t i = 0; i < column.size(); ++i) column[i] = features(i, j);
      standardize(column);
      for (double& value : column) value = test::bounded(value, bound);
      standardize(column);
      for (std::size_t i = 0; i < column.size(); ++i) design_(i, j) = column[i];
    }
    for (std::size_t i = 0; i < column.size(); ++i) design_(i, features.columns()) = 1;
  }

  /// Of all series, from a fit without some.
  Matrix scores(const RidgeProblem& problem, double alpha,
                std::span<const std::size_t> without = {}) const {
    const std::size_t edge = design_.columns();
    Matrix weighted = design_;
    for (std::size_t i = 0; i < weighted.rows(); ++i) {
      const double weight = std::ranges::count(without, i) > 0 ? 0 : problem.row_weights[i];
      for (double& value : weighted.row(i)) value *= weight;
    }
    Matrix normal(edge, edge);
    multiply(mapped(weighted).transpose(), mapped(design_), mapped(normal));
    for (std::size_t j = 0; j + 1 < edge; ++j) normal(j, j) += alpha;
    Matrix weights(problem.targets.columns(), edge);
    multiply(mapped(problem.targets).transpose(), mapped(weighted), mapped(weights));
    EXPECT_TRUE(solve_positive_definite(mapped(normal), mapped(weights)));
    Matrix all = problem.targets;
    multiply(mapped(design_), mapped(weights).transpose(), mapped(all));
    return all;
  }

 private:
  Matrix design_;
};

inline double squared_error(const Matrix& scores, const RidgeProblem& problem) {
  double sum = 0;
  for (std::size_t i = 0; i < scores.values().size(); ++i)
    sum += problem.row_weights[i / scores.columns()] *
           std::pow(scores.values()[i] - problem.targets.values()[i], 2);
  return sum;
}

}  // namespace shapejit::ridge
