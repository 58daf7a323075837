#pragma once

#include <string_view>
#include <vector>

#include "shapejit/dataset.hpp"
#include "support/input_error.hpp"
#include "support/temporary_directory.hpp"

namespace shapejit::test {

using Values = std::vector<double>;
using Texts = std::vector<std::string>;
using Sizes = std::vector<std::size_t>;

/// Reads the bytes from a file named "input", which says nothing about the format.
inline Dataset read_text(std::string_view bytes, const ReadOptions& options = {}) {
  const TemporaryDirectory folder;
  return read_dataset(folder.write("input", bytes), options);
}

/// The options, which then add their warnings to `text`.
inline ReadOptions noting(std::string& text, ReadOptions options = {}) {
  options.on_warning = [&text](const Warning& warning) { text += warning.message + '\n'; };
  return options;
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  for (std::size_t i = 0; i < count; ++i) result += text;
  return result;
}

}  // namespace shapejit::test
