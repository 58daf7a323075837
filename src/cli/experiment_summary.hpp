#pragma once

#include <map>

#include "shapejit/experiment.hpp"

namespace shapejit::cli {

/// The score and the times of each data set, and the resamples that it lacks, as a table or JSON.
/// Then how the run compares with each of `others`, which are named.
std::string format_tally(const Tally& all, const std::map<std::string, Tally>& others,
                         bool as_json);

}  // namespace shapejit::cli
