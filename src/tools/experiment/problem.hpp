#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "evaluate/fitting.hpp"
#include "experiment/result_file.hpp"
#include "shapejit/labels.hpp"

namespace shapejit::experiment {

/// The data sets of an archive: the folders NAME that hold a NAME_TRAIN or a NAME_TEST file.
std::vector<std::string> datasets_in(const std::filesystem::path& archive);

/// One data set of an archive, to be resampled, fitted and scored.
class Problem {
 public:
  Problem(const std::filesystem::path& archive, const std::string& name, const ReadOptions& read,
          FitSettings settings);

  const ResultOrigin& origin() const { return origin_; }

  /// The text of a resample's result file. The model's seed is the settings' plus `id`.
  ResultText run(const Engine& engine, const std::string& estimator, std::uint32_t id) const;

 private:
  ResultText run_split(const Engine& engine, ResultHeader header, const Dataset& train,
                       const Dataset& test, std::span<const std::size_t> test_cases) const;
  Dataset select(std::span<const std::size_t> cases, std::string source) const;

  std::string name_;
  FitSettings settings_;
  Dataset train_;
  Dataset test_;
  Labels labels_;  ///< Of the training and then the test series. One class for regression.
  ResultOrigin origin_;
};

}  // namespace shapejit::experiment
