#pragma once

#include <map>

#include "experiment/tally.hpp"

namespace shapejit::cli {

/// The score and the times of each data set, and the resamples that it lacks, as a table or JSON.
/// Then how the run compares with each of `others`, which are named.
std::string format_tally(const experiment::Tally& all,
                         const std::map<std::string, experiment::Tally>& others, bool as_json);

}  // namespace shapejit::cli
