#pragma once

#include "shapejit/any_model.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit {

/// Indices of series.
struct Fold {
  std::vector<std::size_t> train;
  std::vector<std::size_t> test;
};

/// Folds for cross-validation, which test each series once. They are stratified, and keep together
/// each group, or else each recording. A recording that has nearly all of a class is cut into
/// stretches. No fold trains on a copy of what it tests, or on a window that overlaps that.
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

/// How far numbers are from the true ones.
struct Errors {
  void add(double predicted, double truth);

  std::size_t count = 0;
  double root_mean_square = 0;
  double mean_absolute = 0;
};

/// What models predicted for series that they were not fitted on.
struct Evaluation {
  std::optional<AnyModel> model;       ///< The last that was fitted.
  std::optional<Confusion> confusion;  ///< Unset for regression.
  Errors errors;                       ///< A wrong class is an error of 1.
  std::map<std::string, Errors> errors_by_group;
  double fit_seconds = 0;
  double predict_seconds = 0;
};

/// Scores a fitted model.
Evaluation evaluate(const Engine& engine, const AnyModel& model, const Dataset& test);
/// Fits one first.
Evaluation evaluate(const Engine& engine, const Dataset& train, const Dataset& test,
                    const FitSettings& settings);
/// On the folds of make_folds().
Evaluation cross_validate(const Engine& engine, const Dataset& data, std::size_t folds,
                          FitSettings settings);

/// The options under which test data is read as `train` was, beside it in memory.
ReadOptions reading_like(const Dataset& train, ReadOptions options);

}  // namespace shapejit
