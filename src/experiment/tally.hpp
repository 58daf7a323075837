#pragma once

#include <optional>

#include "experiment/result_folder.hpp"

namespace shapejit::experiment {

struct DatasetTally {
  std::string name;
  bool regression = false;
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
                    std::optional<std::uint32_t> resamples, std::optional<std::string> options);

double mean_of(std::span<const double> values);
/// The sample's deviation, so NaN for fewer than two values.
double spread_of(std::span<const double> values);

}  // namespace shapejit::experiment
