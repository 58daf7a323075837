#include "sketch/block_system.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.hpp"
#include "linalg/factorizations.hpp"

namespace shapejit::sketch {

Mat<double> product(const Factor<double>& a, const Factor<double>& b) {
  Mat<double> result(a.rows(), b.cols());
  multiply(a, b, result);
  return result;
}

BlockSystem::BlockSystem(const Stage& stage, const Mat<double>& gram, const Eigen::VectorXd& roots,
                         double penalty, double old_weight, Matrix old_scores,
                         std::vector<HoldOut> sets)
    : roots_(roots.tail(old_scores.rows())),
      old_scores_(std::move(old_scores)),
      sets_(std::move(sets)) {
  // The intercept is as sure as the old series' weight makes it.
  Mat<double> factor = gram / penalty + roots.lazyProduct(roots.transpose()) / old_weight;
  factor.diagonal().array() += 1;
  if (!invert_factor(stage, factor)) reject("the new series' weights are too far from the old");
  inverse_ = product(factor.rightCols(roots_.size()).transpose(), factor);
}

ridge::Attempt BlockSystem::fit(const Matrix& targets) {
  const Mat<double> residuals = roots_.asDiagonal() * (mapped(targets) - mapped(old_scores_));
  coefficients_ = product(residuals.transpose(), inverse_);
  const Index first = inverse_.cols() - inverse_.rows();
  ridge::Attempt result{{}, targets};
  std::ranges::fill(result.scores.values(), NAN);
  for (const auto& [rows, scored] : sets_) {
    Mat<double> block(rows.size(), rows.size());
    Mat<double> errors(targets.columns(), rows.size());
    for (Index a = 0; a < block.rows(); ++a) {
      for (Index b = 0; b < block.rows(); ++b) block(a, b) = inverse_(rows[a], first + rows[b]);
      errors.col(a) = coefficients_.col(first + rows[a]);
    }
    if (!solve_positive_definite(block, errors)) continue;
    for (std::size_t at = 0; at < scored; ++at) {
      mapped(result.scores).row(rows[at]) =
          mapped(targets).row(rows[at]) - errors.col(at).transpose() / roots_[rows[at]];
    }
  }
  ridge::keep_held_out(result.scores, result.fit);
  return result;
}

std::vector<HoldOut> sets_among(const HoldOuts& all, std::span<const std::size_t> rows) {
  std::map<std::size_t, std::size_t> places;
  for (std::size_t at = 0; at < rows.size(); ++at) places[rows[at]] = at;
  std::map<std::size_t, std::size_t> alone = places;
  for (const std::size_t row : all.unscored) alone.erase(row);
  std::vector<HoldOut> sets;
  for (const HoldOut& set : all.sets) {
    HoldOut own;
    for (std::size_t at = 0; at < set.rows.size(); ++at) {
      const auto place = places.find(set.rows[at]);
      if (place == places.end()) continue;
      own.rows.push_back(place->second);
      if (at < set.scored) own.scored += alone.erase(place->first);
    }
    if (own.scored > 0) sets.push_back(std::move(own));
  }
  for (const auto& [row, place] : alone) sets.push_back({{place}, 1});
  return sets;
}

}  // namespace shapejit::sketch
