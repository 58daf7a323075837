#pragma once

#include "model/fit_steps.hpp"

namespace shapejit::model {

/// What is known of all series, which no one process need hold.
struct SeriesFacts {
  std::size_t count = 0;
  std::size_t bytes_each = 0;
  std::optional<std::size_t> shortest;  ///< Where their lengths or types may differ.
  bool all_float32 = false;
};

/// A fit on a cluster. The client draws shapelets from a sample of the series, and its solver then
/// passes over the features of all, which the workers hold.
class DistributedFit {
 public:
  /// Gives the features of one member of a model without heads.
  using SourceOf = std::function<std::shared_ptr<ridge::FeatureSource>(
      const Pipeline&, std::size_t member, std::size_t width)>;

  /// Whether the series are so few that the client should fetch them and fit alone.
  static bool is_too_small(const SeriesFacts& facts, Method method, std::uint64_t memory_limit);

  /// `keys` are random bits, one for each series.
  DistributedFit(const SeriesFacts& facts, Answers answers, Recipe recipe,
                 std::uint64_t memory_limit, std::span<const std::uint64_t> keys);

  /// The ascending indices of the series that run() needs.
  const std::vector<std::size_t>& sampled() const { return sampled_; }
  Pipeline run(const Engine& engine, SeriesBatch sample, const SourceOf& source_of);
  const Recipe& recipe() const { return recipe_; }

 private:
  FitSteps steps_;
  Recipe recipe_;
  std::vector<std::size_t> sampled_;
};

}  // namespace shapejit::model
