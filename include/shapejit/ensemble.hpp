#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shapejit/classifier.hpp"
#include "shapejit/view.hpp"

namespace shapejit {

struct EnsembleMember {
  View view = View::raw;
  Classifier classifier;
  double weight = 0;
  PeriodogramScale periodogram;  ///< For that view only.
};

/// Classifiers on three views of the series, which vote by their leave-one-out accuracy.
class EnsembleClassifier {
 public:
  static EnsembleClassifier fit(const Engine& engine, SeriesBatch series, const Labels& labels,
                                const ClassifierOptions& options = {});

  /// Throws InputError if the members do not fit together.
  explicit EnsembleClassifier(std::vector<EnsembleMember> members, double temperature = 1);

  /// Probabilities are in proportion to the votes to the power of its inverse.
  double temperature() const { return temperature_; }

  std::span<const EnsembleMember> members() const { return members_; }
  std::span<const std::string> class_names() const { return members_[0].classifier.class_names(); }

  std::vector<std::uint32_t> predict(const Engine& engine, SeriesBatch series) const;
  Matrix predict_proba(const Engine& engine, SeriesBatch series) const;
  /// The score is the mean of the members' scores for the predicted class, by their weights.
  Explanation explain(const Engine& engine, SeriesView series) const;

  /// The series as one member sees it, with a row for each channel.
  Matrix view_of(std::size_t member, SeriesView series) const;

 private:
  std::vector<EnsembleMember> members_;
  double temperature_;
  std::shared_ptr<const detail::Front> front_;
};

}  // namespace shapejit
