#pragma once

#include <cstdint>

#include "shapejit/options.hpp"
#include "shapejit/series.hpp"

namespace shapejit {

/// Throws InputError, naming the series, for a wrong channel count, an empty series, or a value
/// that is not finite or too large for `precision`. If some channels are named, only their values
/// count.
void check_values(SeriesBatch series, std::size_t channels, Precision precision,
                  std::span<const std::uint32_t> only = {});

}  // namespace shapejit
