#pragma once

#include <optional>
#include <variant>

#include "block/feature_set.hpp"
#include "model/remainder.hpp"
#include "model/typicality.hpp"
#include "ridge/ridge.hpp"
#include "shapejit/recipe.hpp"

// Learning a Typicality.
namespace shapejit::model {

inline constexpr std::size_t most_sampled_columns = 1024;

/// Keeps some features of some training series as they pass.
class FeatureSample {
 public:
  static constexpr std::size_t usual_prototypes = 256;

  /// Of the problem it reads the weights, the hold-outs and the noise. `classes` may be empty. It
  /// chooses among `candidates`, or else all series. The first three must outlive it.
  FeatureSample(const detail::FeatureSet& set, const ridge::RidgeProblem& problem,
                std::span<const std::uint32_t> classes,
                std::span<const std::size_t> candidates = {},
                std::size_t most_prototypes = usual_prototypes);

  /// The series that it wants, ascending.
  std::span<const std::size_t> rows() const { return rows_; }
  /// Takes all features of one series, and passes over one that it does not want. Threads may
  /// add different series at once.
  template <class Feature>
  void add(std::size_t row, const Feature* features);

  /// `series` give the bounds. Unset if no series can be held out from all prototypes.
  std::optional<Typicality> learn(const RunOptions& run, SeriesBatch series) const;
  /// What a model knew, and these series too. `known_sizes` has how many series of each class it
  /// had seen. Its features must be those of this sample.
  Typicality added_to(Typicality known, std::span<const double> known_sizes, const RunOptions& run,
                      SeriesBatch series) const;

 private:
  std::uint32_t class_of(std::size_t row) const { return classes_.empty() ? 0 : classes_[row]; }
  std::size_t slot_of(std::size_t row) const;
  void learn_scales(Typicality& typicality) const;
  void round(const Typicality& typicality, std::size_t row, std::uint8_t* bytes) const;
  void append_prototypes(std::span<const std::size_t> rows, Typicality& typicality) const;
  /// `own` are the series of its last prototypes, and `sources` are as sources_of() gives them.
  std::vector<double> held_out_distances(const RunOptions& run, const Typicality& typicality,
                                         std::span<const std::size_t> own,
                                         const PlacesByRow& sources) const;

  const detail::FeatureSet& set_;
  const ridge::RidgeProblem& problem_;
  std::span<const std::uint32_t> classes_;
  std::vector<std::uint32_t> columns_;
  std::vector<std::size_t> prototypes_;
  std::vector<std::size_t> probes_;  ///< Whose distances are measured.
  std::vector<std::size_t> rows_;    ///< Both.
  std::variant<std::vector<float>, std::vector<double>> kept_;
};

/// That of features which no fit computed, such as a pruned model's. The series are conformed. Of
/// `answers` it reads the classes, unless there are targets, and what is held out together. It may
/// give null.
std::shared_ptr<const Typicality> learn_typicality(const Engine& engine,
                                                   const detail::FeatureSet& set,
                                                   SeriesBatch series, const Answers& answers,
                                                   std::size_t most_prototypes);

}  // namespace shapejit::model
