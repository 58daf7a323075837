#include "rdst/methods.hpp"

#include <algorithm>
#include <cmath>

#include "base/random.hpp"
#include "base/report.hpp"
#include "rdst/kernel_set.hpp"
#include "rdst/lengths.hpp"
#include "rdst/sampling.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace detail {
namespace {

const OptionTable<TransformOptions>& option_table() {
  using Options = TransformOptions;
  // clang-format off
  static const OptionTable<Options> table{
    {"max_shapelets", &Options::max_shapelets, "N", 1, limits::max_shapelets,
     "The most shapelets to sample; in the ensemble, for each view. Small data has room for fewer."},
    {"shapelet_lengths", &Options::shapelet_lengths, "L,...", 0, limits::max_shapelet_length,
     "Points, or fractions of the minimum length. Unset means 11, or half of that length if less."},
    {"shapelet_lengths_bounds", &Options::shapelet_lengths_bounds, "MIN,MAX", 0,
     limits::max_shapelet_length, "In place of a list of lengths: the least and the greatest."},
    {"lengths_bounds_reduction", &Options::lengths_bounds_reduction, "SHARE", 0, 1,
     "The share of the lengths within the bounds that is left out, evenly."},
    {"min_length", &Options::min_length, "N|median", 2, limits::max_series_length,
     "Shorter series are extended by their last value. Unset, or \"median\", means the median training length.",
     "median"},
    {"proba_normalization", &Options::proba_normalization, "P", 0, 1,
     "The chance that a shapelet is compared with z-normalized windows."},
    {"threshold_percentiles", &Options::threshold_percentiles, "LOW,HIGH", 0, 100,
     "A threshold is drawn between these percentiles of a shapelet's distances."},
    {"alpha_similarity", &Options::alpha_similarity, "A", 0, 1,
     "From 0, where shapelets may coincide, to 1, where they barely overlap."},
    {"use_prime_dilations", &Options::use_prime_dilations, "", 0, 0,
     "Use only 1 and the primes as dilations, which makes long series faster."},
    {"phase_invariance", &Options::phase_invariance, "", 0, 0,
     "Start a window at every point, and wrap it around the end of the series."},
    {"max_channels", &Options::max_channels, "N", 1, limits::max_channels,
     "Give each shapelet a random subset of at most this many channels. Unset means all."},
    {"n_samples", &Options::n_samples, "SHARE", 0, 1,
     "The share of each class's series that shapelets and thresholds are drawn from."},
    {"normalize_output", &Options::normalize_output, "", 0, 0,
     "Divide positions and counts by the number of windows."},
    {"precision", &Options::precision, "TYPE", 0, 0,
     "Of the distances: float64, float32, the approximate int16, or auto, which follows the data."},
  };
  // clang-format on
  return table;
}

Json checked_json(const TransformOptions& options) {
  const auto check_lengths = [](std::string_view name, std::span<const double> lengths) {
    for (const double length : lengths) {
      const bool is_whole = length >= 2 && length == std::floor(length);
      if (length < 1 ? length > 0 : is_whole && length <= limits::max_shapelet_length) continue;
      reject("{} must be whole numbers from 2 to {}, or fractions between 0 and 1, not {}",
             option_named(name), limits::max_shapelet_length, length);
    }
  };
  const auto& bounds = options.shapelet_lengths_bounds;
  check_lengths("shapelet_lengths", options.shapelet_lengths);
  if (bounds) check_lengths("shapelet_lengths_bounds", *bounds);
  Json all = option_table().to_json(options);
  if (bounds && !options.shapelet_lengths.empty()) {
    reject("give {} or {}, not both", option_named("shapelet_lengths"),
           option_named("shapelet_lengths_bounds"));
  }
  if (const auto [low, high] = options.threshold_percentiles; low > high) {
    reject("{} must be in ascending order, not {} and {}", option_named("threshold_percentiles"),
           low, high);
  }
  if (options.n_samples == 0) {
    reject("{} is the share of the series to sample from, and cannot be 0",
           option_named("n_samples"));
  }
  return all;
}

Json completed(const Json& given) {
  return checked_json(option_table().from_json(given));
}

std::vector<unsigned> kernel_ids_of_fit(const Json& given) {
  const TransformOptions options = option_table().from_json(given);
  const auto is_fraction = [](double length) { return length < 1; };
  const auto& bounds = options.shapelet_lengths_bounds;
  const std::size_t length = options.min_length.value_or(TransformOptions::median);
  if (length == TransformOptions::median &&
      (std::ranges::any_of(options.shapelet_lengths, is_fraction) ||
       (bounds && std::ranges::any_of(*bounds, is_fraction)))) {
    reject("to warm up for lengths that are fractions, give {}, the length of the series",
           option_named("min_length"));
  }
  const auto lengths = requested_lengths(options, std::min(length, limits::max_series_length));
  std::vector<kernels::Signature> wanted;
  for (const bool single : {false, true}) {
    if (options.precision != Precision::automatic &&
        single == (options.precision == Precision::float64)) {
      continue;
    }
    for (const bool multivariate : {false, true}) {
      std::ranges::copy(signatures_for(lengths, single, multivariate), std::back_inserter(wanted));
    }
  }
  return ids_of(wanted);
}

std::vector<Candidate> sample_rdst(const Engine& engine, SeriesBatch series,
                                   std::span<const std::uint32_t> classes, const Json& given) {
  const TransformOptions options = option_table().from_json(given);
  return {{FeatureSet({{{}, rdst_block(sample_plan(engine, series, classes, options))}})}};
}

/// The options of the raw member, cut to a view whose series are shorter.
TransformOptions options_for_view(TransformOptions options, const Block& raw,
                                  const views::FittedView& view) {
  const std::size_t length = std::max<std::size_t>(view.length_of(raw.min_length()), 2);
  const auto cut = [&](double& points) { points = std::min(points, static_cast<double>(length)); };
  std::ranges::for_each(options.shapelet_lengths, cut);
  if (options.shapelet_lengths_bounds) std::ranges::for_each(*options.shapelet_lengths_bounds, cut);
  options.min_length = length;
  options.precision = raw.precision();
  options.seed = Random(options.seed, {static_cast<std::uint64_t>(view.kind)}).bits();
  return options;
}

/// `raw` has checked the series, and has said all that sampling has to say of them.
FeatureSet sample_in_view(const Engine& engine, View kind, const Block& raw, SeriesBatch series,
                          std::span<const std::uint32_t> classes, const TransformOptions& given) {
  RunOptions run = engine.run_options();
  run.on_warning = [&](const Warning& warning) {
    if (warning.kind != Warning::Kind::data)
      warn(engine.run_options(), warning.kind, warning.diagnostic);
  };
  const auto view = views::FittedView::fit(kind, series);
  const views::ViewedSeries seen({run, "view"}, view, series);
  check_view(kind, seen.series(), raw.precision());
  const TransformOptions options = options_for_view(given, raw, view);
  return FeatureSet(
      {{view, rdst_block(sample_plan(engine.with(run), seen.series(), classes, options))}});
}

std::vector<Candidate> sample_ensemble(const Engine& engine, SeriesBatch series,
                                       std::span<const std::uint32_t> classes, const Json& given) {
  std::vector sets = sample_rdst(engine_for(engine, to_string(View::raw)), series, classes, given);
  const auto raw = sets[0].features.blocks()[0].block;
  for (const View view : {View::difference, View::periodogram}) {
    sets.push_back({sample_in_view(engine_for(engine, to_string(view)), view, *raw, series, classes,
                                   option_table().from_json(given))});
  }
  return sets;
}

}  // namespace

const Method& rdst_method() {
  static const Method method{
      {"rdst", "the Random Dilated Shapelet Transform", option_table().described()},
      completed,
      sample_rdst,
      kernel_ids_of_fit};
  return method;
}

const Method& ensemble_method() {
  static const Method method{{"ensemble", "a vote of three RDSTs", option_table().described()},
                             completed,
                             sample_ensemble,
                             kernel_ids_of_fit,
                             true};
  return method;
}

}  // namespace detail

Recipe::Recipe(const TransformOptions& options, std::string_view method)
    : Recipe(method, detail::checked_json(options).dump()) {}

}  // namespace shapejit
