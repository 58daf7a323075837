#include "model/held_out_scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "model/probabilities.hpp"

namespace shapejit::model {
namespace {

constexpr std::size_t most_held_out_scores = 2048;

/// Of the rows of two matrices, counted through both.
Matrix rows_among(const Matrix& first, const Matrix& second, std::span<const std::size_t> rows) {
  Matrix some(rows.size(), second.columns());
  for (std::size_t at = 0; const std::size_t i : rows)
    std::ranges::copy(i < first.rows() ? first.row(i) : second.row(i - first.rows()),
                      some.row(at++).begin());
  return some;
}

}  // namespace

std::vector<std::size_t> held_out_by_all(std::span<const ridge::RidgeFit> fits) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < fits[0].held_out_rows.size(); ++at) {
    const auto has_it = [row = fits[0].held_out_rows[at]](const ridge::RidgeFit& fit) {
      return std::ranges::binary_search(fit.held_out_rows, row);
    };
    if (std::ranges::all_of(fits, has_it)) places.push_back(at);
  }
  return places;
}

Matrix scores_at(const ridge::RidgeFit& fit, std::span<const std::size_t> rows) {
  std::vector<std::size_t> places(rows.size());
  std::ranges::transform(rows, places.begin(), [&](std::size_t row) {
    return std::ranges::lower_bound(fit.held_out_rows, row) - fit.held_out_rows.begin();
  });
  return rows_among({}, fit.held_out_scores, places);
}

Matrix with_columns_at(const Matrix& matrix, std::span<const std::uint32_t> places,
                       std::size_t count, double fill) {
  Matrix result(matrix.rows(), count);
  std::ranges::fill(result.values(), fill);
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    for (std::size_t k = 0; k < places.size(); ++k) result(i, places[k]) = matrix(i, k);
  }
  return result;
}

HeldOutScores HeldOutScores::of(std::span<const ridge::RidgeFit> fits,
                                std::span<const std::uint32_t> classes,
                                std::span<const double> sample_weights) {
  HeldOutScores all;
  std::vector<std::size_t> rows;
  for (const std::size_t at : held_out_by_all(fits)) {
    const std::size_t row = rows.emplace_back(fits[0].held_out_rows[at]);
    all.classes.push_back(classes[row]);
    all.weights.push_back(fits[0].held_out_counts[at] *
                          (sample_weights.empty() ? 1 : sample_weights[row]));
  }
  for (const ridge::RidgeFit& fit : fits) all.scores.push_back(class_scores(scores_at(fit, rows)));
  return all;
}

void HeldOutScores::check(std::size_t members, std::size_t class_count) const {
  const auto fits = [&](const Matrix& own) {
    return own.rows() == classes.size() && own.columns() == class_count &&
           std::ranges::all_of(own.values(), [](double x) { return std::abs(x) < 1e100; });
  };
  if (scores.size() != members || !std::ranges::all_of(scores, fits) ||
      weights.size() != classes.size() ||
      !std::ranges::all_of(classes, [&](std::uint32_t k) { return k < class_count; }) ||
      !std::ranges::all_of(weights, [](double x) { return x > 0 && x < 1e100; }))
    reject("the held-out scores that the model keeps do not fit its members and classes");
}

void HeldOutScores::renumber(std::span<const std::uint32_t> places, std::size_t count) {
  for (Matrix& own : scores) own = with_columns_at(own, places, count, -1);
  for (std::uint32_t& k : classes) k = places[k];
}

void HeldOutScores::append(const HeldOutScores& more) {
  classes.insert(classes.end(), more.classes.begin(), more.classes.end());
  weights.insert(weights.end(), more.weights.begin(), more.weights.end());
  // A series stays if its weight covers one of evenly spaced marks, and then stands for those.
  const double spacing = std::accumulate(weights.begin(), weights.end(), 0.0) /
                         static_cast<double>(most_held_out_scores);
  const bool is_thinned = classes.size() > most_held_out_scores;
  std::vector<std::size_t> kept;
  double reach = 0.5;
  for (std::size_t i = 0; i < classes.size(); ++i) {
    reach += weights[i] / spacing;
    const double marks = std::floor(reach);
    reach -= marks;
    if (is_thinned && marks == 0) continue;
    classes[kept.size()] = classes[i];
    weights[kept.size()] = is_thinned ? marks * spacing : weights[i];
    kept.push_back(i);
  }
  classes.resize(kept.size());
  weights.resize(kept.size());
  scores.resize(more.scores.size());
  for (std::size_t m = 0; m < scores.size(); ++m)
    scores[m] = rows_among(scores[m], more.scores[m], kept);
}

Matrix HeldOutScores::votes(const Parts& parts) const {
  Matrix all(classes.size(), parts.class_names.size());
  for (std::size_t m = 0; m < scores.size(); ++m) parts.add_vote(m, scores[m], all);
  return all;
}

Costs HeldOutScores::tuned_costs(const Parts& parts, const std::string& metric) const {
  return tune_costs(metric, parts.probabilities_of(votes(parts)), classes, weights);
}

}  // namespace shapejit::model
