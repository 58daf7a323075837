#pragma once

#include "shapejit/dataset.hpp"

namespace shapejit::datasets {

bool is_npy(const std::filesystem::path& path);

/// Series of the shape (series, length) or (series, channels, length). In the long layout a matrix
/// is (length, channels), and in that of columns (length, series).
Dataset read_npy(const std::filesystem::path& path, const ReadOptions& options);

/// Whether series of this shape more likely have their axes the other way round.
inline bool has_time_in_channels(std::size_t channels, std::size_t length) {
  return length <= 16 && channels >= 20 && channels >= 3 * length;
}

/// The lines of a text file, or the items of a .npy file.
std::vector<std::string> read_labels(const std::filesystem::path& path, std::size_t count);

}  // namespace shapejit::datasets
