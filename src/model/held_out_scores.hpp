#pragma once

#include "model/parts.hpp"
#include "ridge/ridge.hpp"

namespace shapejit::model {

/// What a classifier's members made of some series that they were not fitted to.
struct HeldOutScores {
  std::vector<Matrix> scores = {};  ///< For each member, with a column for each class.
  std::vector<std::uint32_t> classes = {};
  std::vector<double> weights = {};  ///< Each one's own, times how many series it stands for.

  /// Those of the series that all fits held out. `sample_weights` may be empty.
  static HeldOutScores of(std::span<const ridge::RidgeFit> fits,
                          std::span<const std::uint32_t> classes,
                          std::span<const double> sample_weights);

  /// Throws InputError unless they can be those of so many members and classes.
  void check(std::size_t members, std::size_t class_count) const;
  /// Class k becomes places[k] of `count`. The others get the score of a class that no series has.
  void renumber(std::span<const std::uint32_t> places, std::size_t count);
  /// Where there are then too many, a sample by weight stays.
  void append(const HeldOutScores& more);

  /// The members' votes, before the vote's temperature.
  Matrix votes(const Parts& parts) const;
  /// Those that are best for the metric, under the model's own probabilities.
  Costs tuned_costs(const Parts& parts, const std::string& metric) const;
};

/// The series that all fits held out, as places among those of the first.
std::vector<std::size_t> held_out_by_all(std::span<const ridge::RidgeFit> fits);
/// The held-out scores of these series, all of which the fit has.
Matrix scores_at(const ridge::RidgeFit& fit, std::span<const std::size_t> rows);

/// Column k becomes places[k] of `count`. The others are `fill`.
Matrix with_columns_at(const Matrix& matrix, std::span<const std::uint32_t> places,
                       std::size_t count, double fill);

}  // namespace shapejit::model
