#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/result_file.hpp"
#include "shapejit/experiment.hpp"

namespace shapejit::experiment {

/// RESULTS/ESTIMATOR, laid out as tsml-eval does it.
struct ResultFolder {
  std::filesystem::path path;

  std::filesystem::path folder_of(const std::string& dataset) const;
  std::filesystem::path file_of(const std::string& dataset, std::uint32_t resample) const;

  /// These two list what is there, in ascending order.
  std::vector<std::string> datasets() const;
  std::vector<std::uint32_t> resamples_of(const std::string& dataset) const;
};

ResultFolder folder_of(const Experiment& experiment);
/// In ascending order. Throws InputError if there are none.
std::vector<std::string> datasets_of(const Experiment& experiment);

/// The names in a folder that are not hidden, sorted. None if it is no folder.
std::vector<std::string> names_in(const std::filesystem::path& folder);

void make_writable_folder(const std::filesystem::path& folder);

/// A result file's line of options, such as "method=rdst; seed=0; max_shapelets=10000; ...".
std::string options_line(const FitSettings& settings);

/// The items that are not at their default. Results are compared by these, so an option that is
/// added later makes no stored result differ.
std::string unusual_options(std::string_view line);
/// Such as "from other data". Empty if they differ in nothing but the version.
std::string difference_of(const ResultOrigin& stored, const ResultOrigin& wanted);

}  // namespace shapejit::experiment
