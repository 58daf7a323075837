#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "shapejit/matrix.hpp"

// tsml-eval's result files: three lines about a run, and then a line for each test series.
namespace shapejit::experiment {

/// What a result was made from.
struct ResultOrigin {
  std::string options;      ///< One line of text.
  std::string data_digest;  ///< Empty in the file of another program.
  bool regression = false;
  std::string version = {};  ///< Of shapejit.
};

struct ResultHeader {
  std::string dataset;
  std::string estimator;
  std::uint32_t resample = 0;
  ResultOrigin origin;
  double fit_seconds = 0;
  double predict_seconds = 0;
};

struct ResultText {
  std::string text;
  double score = 0;  ///< The accuracy, or the mean squared error.
};

/// `probabilities` has a row for each series and a column for each class.
ResultText format_classification(const ResultHeader& header, std::span<const std::uint32_t> truth,
                                 std::span<const std::uint32_t> predicted,
                                 const Matrix& probabilities);
ResultText format_regression(const ResultHeader& header, std::span<const double> truth,
                             std::span<const double> predicted);

struct StoredResult {
  /// False for a file that is absent or cut short. The other members then mean nothing.
  bool whole = false;
  ResultOrigin origin;
  double score = 0;
  double fit_seconds = 0;
  double predict_seconds = 0;
};

/// Throws Error for a file that exists but cannot be read.
StoredResult read_result(const std::filesystem::path& path);

}  // namespace shapejit::experiment
