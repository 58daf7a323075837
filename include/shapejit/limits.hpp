#pragma once

#include <cstddef>

/// Input beyond these limits is refused with an InputError before memory is allocated for it.
namespace shapejit::limits {

inline constexpr std::size_t max_channels = 100'000;
inline constexpr std::size_t max_series_length = 1'000'000'000;
inline constexpr std::size_t max_shapelet_length = 65'536;
inline constexpr std::size_t max_shapelets = 10'000'000;
inline constexpr unsigned max_threads = 4096;

/// The largest magnitudes of a value in a series. Beyond them, sums of squares could overflow.
inline constexpr double max_value_float64 = 1e100;
inline constexpr double max_value_float32 = 1e16;

}  // namespace shapejit::limits
