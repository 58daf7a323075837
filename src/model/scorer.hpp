#pragma once

#include <cstddef>
#include <variant>
#include <vector>

#include "base/bounded.hpp"
#include "base/rounding.hpp"
#include "block/feature_set.hpp"
#include "model/head.hpp"

namespace shapejit::model {

/// A head, ready to score features. It sums in a fixed order, so a series
/// gets the same bits in any batch, at any thread count and on every CPU.
class Scorer {
 public:
  /// Is shown the features of one series after another.
  using Visitor = std::function<void(std::span<const double>)>;
  /// Is shown those of each series, with its index, as they are. Threads may call it at once.
  using Row = std::variant<const double*, const float*>;
  using Tap = std::function<void(std::size_t, Row)>;

  /// Throws InputError unless the model has this shape and only finite numbers.
  Scorer(std::shared_ptr<const Head> head, std::size_t outputs, std::size_t features);

  /// Transforms and scores some series at a time. They must have passed the checks.
  Matrix score(const Engine& engine, const Stage& stage, const detail::FeatureSet& set,
               SeriesBatch series, const Visitor& visit = {}, const Tap& tap = {}) const;

  std::size_t outputs() const { return outputs_; }

  // The rest is for a linear head.

  /// What the slopes are multiplied with. It is 0 at a feature's mean, and never falls as that
  /// grows.
  double input(std::size_t j, double feature) const {
    if (!head_->rounded) return bound_((feature - head_->linear.means[j]) * factors_[j]);
    return level_of(static_cast<float>(feature), narrow_means_[j], narrow_factors_[j],
                    narrow_bound_) /
           RoundedWeights::input_steps;
  }
  std::vector<double> inputs(std::span<const double> features) const;
  /// Of a feature less its mean, before the bound.
  std::span<const double> factors() const { return factors_; }
  std::span<const double> slopes(std::size_t output) const {
    return (head_->linear.bound > 0 ? head_->linear.weights : scaled_weights_).row(output);
  }

  /// What one feature adds to one output.
  double term(std::size_t output, std::size_t j, double feature) const {
    return slopes(output)[j] * input(j, feature);
  }

  /// An input to rounded weights. The factor and the bound are in their steps.
  [[gnu::always_inline]] static std::int16_t level_of(float feature, float mean, float factor,
                                                      const Bound<float>& bound) {
    return nearest_short_level(bound((feature - mean) * factor));
  }

 private:
  /// Each adds to a row of scores for each row of features, which it may overwrite. Floats are for
  /// rounded weights and for trees.
  void add_scores(double* features, std::size_t rows, double* scores) const;
  void add_scores(const float* features, std::size_t rows, double* scores) const;
  template <class Feature>
  Matrix score_as(const Engine& engine, const Stage& stage, const detail::FeatureSet& set,
                  SeriesBatch series, const Visitor& visit, const Tap& tap) const;

  std::shared_ptr<const Head> head_;
  std::size_t outputs_;
  // Without a bound the scales go into the weights, and the factors are 1.
  Matrix scaled_weights_;
  std::vector<double> factors_;
  Bound<double> bound_;
  std::vector<float> narrow_means_;
  std::vector<float> narrow_factors_;
  Bound<float> narrow_bound_;
};

}  // namespace shapejit::model
