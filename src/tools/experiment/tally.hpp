#pragma once

#include <optional>

#include "experiment/result_folder.hpp"

namespace shapejit::experiment {

struct DatasetTally {
  std::string name;
  bool regression = false;
  std::string data_digest;
  std::vector<std::uint32_t> finished;
  std::vector<double> scores;  ///< Accuracies, or root mean squared errors.
  std::vector<double> fit_seconds;
  std::vector<double> predict_seconds;
  std::vector<std::uint32_t> missing;
  std::vector<std::uint32_t> other;  ///< Those of the missing that have a file, of another run.
};

struct Tally {
  std::string options;
  std::vector<DatasetTally> datasets;
};

/// Only results with the line `options` count. Where `resamples` or `options` is unset, it is taken
/// from the files: the greatest resample, and the options that most of them have.
Tally tally_results(const ResultFolder& folder, const std::vector<std::string>& datasets,
                    std::optional<std::uint32_t> resamples,
                    const std::optional<std::string>& options);

/// One run against another, on the resamples of the same data that both have finished.
struct Comparison {
  std::size_t wins = 0;  ///< Data sets with a higher accuracy, or a lower error.
  std::size_t ties = 0;
  std::size_t losses = 0;
  std::vector<double> accuracy_differences;  ///< One for each data set with classes.
  std::vector<double> error_ratios;          ///< One for each with targets.
  double time_ratio = 0;                     ///< Of fitting and predicting: the geometric mean.

  double standard_error() const;
};

Comparison compare(const Tally& run, const Tally& baseline);

double mean_of(std::span<const double> values);
/// The sample's deviation, so NaN for fewer than two values.
double spread_of(std::span<const double> values);

}  // namespace shapejit::experiment
