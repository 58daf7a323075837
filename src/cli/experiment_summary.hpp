#pragma once

#include "experiment/tally.hpp"

namespace shapejit::cli {

/// The score and the times of each data set, and the resamples that it lacks, as a table or JSON.
std::string format_tally(const experiment::Tally& all, bool as_json);

}  // namespace shapejit::cli
