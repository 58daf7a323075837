#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/result_folder.hpp"

namespace shapejit::cli {

/// The score and the times of each data set, and the resamples that it lacks, as a table or JSON.
/// Only results with the line `options` count. Where `resamples` or `options` is unset, it is taken
/// from the files: the greatest resample, and the options that most of them have.
std::string summarize_results(const ResultFolder& folder, const std::vector<std::string>& datasets,
                              std::optional<std::uint32_t> resamples,
                              std::optional<std::string> options, bool as_json);

}  // namespace shapejit::cli
