#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shapejit/linear_model.hpp"
#include "shapejit/series.hpp"

// How unlike the training series a series is. docs/service.md describes the rule.
namespace shapejit::model {

/// What lies outside is far from all training series, whatever its features.
struct ChannelBounds {
  std::uint32_t channel = 0;
  /// Both are those of series::level_and_spread.
  double least_level = 0;
  double greatest_level = 0;
  double least_spread = 0;
  double greatest_spread = 0;
};

/// Plain data. Some features of a model's first member are rounded to bytes. A series' distance is
/// the Manhattan distance of those to the nearest prototype, and is rejected above a limit.
struct Typicality {
  std::vector<std::uint32_t> columns;  ///< Ascending.
  /// The byte of a feature is 128 + round(clamp((feature − center) · factor, −127, 127)).
  std::vector<double> centers;
  std::vector<double> factors;
  std::vector<std::uint8_t> prototypes;  ///< The bytes of one training series after another.
  std::vector<std::uint32_t> classes;    ///< Of each of those. All are 0 in a regressor.
  /// Ascending: the distances of training series to the prototypes that are not held out with them.
  std::vector<double> held_out;
  std::vector<ChannelBounds> bounds;

  /// Throws InputError unless it fits a model with so many of each.
  void check(std::size_t features, std::size_t channels, std::size_t class_count) const;

  /// `chosen` has the features of `columns` alone.
  template <class Feature>
  void round(const Feature* chosen, std::uint8_t* bytes) const;
  /// Given all features of the first member. It is infinite outside the bounds. The search ends
  /// early at a distance of `near` or less.
  template <class Feature>
  double distance(const SeriesView& series, const Feature* features, double near = 0) const;
  /// Beyond it, a series is far from all training series.
  double far_limit() const;
};

/// The share of the ascending distances that are at least this one.
double share_beyond(std::span<const double> held_out, double distance);
/// A distance is above it exactly if share_beyond() is at most `share`, which is below 1.
double limit_for_share(std::span<const double> held_out, double share);

/// The distance of a model that was saved with Head::atypicalities and no Typicality: the mean
/// square of some of its standardized features.
template <class Feature>
double atypicality(const LinearModel& linear, const Feature* features);

}  // namespace shapejit::model
