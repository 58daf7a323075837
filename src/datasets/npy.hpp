#pragma once

#include "shapejit/dataset.hpp"

namespace shapejit::datasets {

bool is_npy(const std::filesystem::path& path);

/// Series of the shape (series, length) or (series, channels, length). In the long layout a matrix
/// is (length, channels), and in that of columns (length, series).
Dataset read_npy(const std::filesystem::path& path, const ReadOptions& options);

/// The lines of a text file, or the items of a .npy file.
std::vector<std::string> read_labels(const std::filesystem::path& path, std::size_t count);

}  // namespace shapejit::datasets
