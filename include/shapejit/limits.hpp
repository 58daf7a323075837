#pragma once

#include <cstddef>

/// Input beyond these limits is refused with an InputError before memory is allocated for it.
namespace shapejit::limits {

inline constexpr std::size_t max_channels = 100'000;
inline constexpr std::size_t max_series_length = 1'000'000'000;
inline constexpr std::size_t max_shapelet_length = 65'536;
inline constexpr std::size_t max_shapelets = 10'000'000;
inline constexpr unsigned max_threads = 4096;
inline constexpr unsigned max_resamples = 1'000'000;

/// In the files of data sets.
inline constexpr std::size_t max_line_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_columns = 5'000'000;
inline constexpr std::size_t max_label_bytes = 4096;

/// The largest magnitudes of a value in a series. Beyond them, sums of squares could overflow.
inline constexpr double max_value_float64 = 1e100;
inline constexpr double max_value_float32 = 1e16;

}  // namespace shapejit::limits
