#pragma once

#include "linalg/matrix.hpp"
#include "prune/candidates.hpp"
#include "prune/variations.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::prune {

/// What the full model makes of some of the given series, and then of variations.
class Lessons {
 public:
  /// The series are conformed, and `truth` has the ridge's targets for each. The other arguments
  /// must outlive it.
  Lessons(const Engine& engine, const model::Parts& full, const Candidates& candidates,
          SeriesBatch series, const Matrix& truth);

  /// As Planner::Ranker.
  std::vector<std::size_t> rank(std::size_t count, const std::vector<bool>& barred) const;
  /// A ridge on these candidates. `classes` are those of all series.
  model::Member teach(std::span<const std::size_t> kept, std::span<const std::uint32_t> classes) &&;

 private:
  /// Fills in the features, the beliefs and the scores of some rows.
  void study(const Stage& stage, std::size_t first, SeriesBatch series);
  void match_scores_to(const Matrix& truth);
  /// Those of some rows. The variations among them are views of `values`.
  std::vector<SeriesView> series_of(std::size_t first, std::size_t count,
                                    std::vector<std::vector<double>>& values) const;
  /// `classes` are those of the first rows.
  model::Head calibrated(const ridge::RidgeFit& fit, std::span<const std::uint32_t> classes) const;

  const Engine& engine_;
  model::Parts full_;
  const Candidates& candidates_;
  SeriesBatch series_;
  std::uint64_t seed_;
  Variations variations_;
  std::vector<std::size_t> given_;  ///< The series of the first rows.
  linalg::Mat<float> features_;     ///< Standardized and bounded as in the full model.
  Matrix beliefs_;                  ///< A classifier's probabilities.
  Matrix targets_;
};

}  // namespace shapejit::prune
