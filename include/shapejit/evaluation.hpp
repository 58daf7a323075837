#pragma once

#include "shapejit/dataset.hpp"

namespace shapejit {

/// Indices of series.
struct Fold {
  std::vector<std::size_t> train;
  std::vector<std::size_t> test;
};

/// Folds for cross-validation, which test each series once. They are stratified, and keep together
/// each group, or else each recording. A single recording is cut into stretches, and the windows
/// that overlap a stretch are not trained on. It does not look at the values.
std::vector<Fold> make_folds(const Dataset& data, std::size_t count, std::uint64_t seed = 0);

/// Predicted classes against the true ones.
struct Confusion {
  explicit Confusion(std::vector<std::string> class_names);
  /// A true label that is none of the classes counts as wrong, and has no row.
  void add(std::span<const std::string> truth, std::span<const std::string> predicted);

  std::size_t total() const;
  std::size_t right() const;
  /// The mean recall of the true labels.
  double balanced_accuracy() const;
  /// NaN for a class that is never predicted, or never true.
  double precision(std::size_t index) const;
  double recall(std::size_t index) const;

  std::vector<std::string> classes;
  /// A row for each true class, and a column for each predicted one.
  std::vector<std::vector<std::size_t>> counts;
  /// The same rows for the true labels that are no class.
  std::map<std::string, std::vector<std::size_t>> unseen;
};

}  // namespace shapejit
