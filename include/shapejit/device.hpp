#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace shapejit {

/// The bytes that an exported model_push needs at most on a Cortex-M4.
struct Footprint {
  std::uint64_t flash = 0;  ///< Code and tables.
  std::uint64_t ram = 0;    ///< The state and the stack.
};

/// What a pruned model may take. At least one must be set.
struct Budget {
  std::optional<std::size_t> shapelets = {};
  /// Both bound its Footprint.
  std::optional<std::uint64_t> flash = {};
  std::optional<std::uint64_t> ram = {};
};

struct ExportOptions {
  /// Add a main that reads a series from each line, and prints its label.
  bool with_main = false;
  /// A share, as in ScanOptions. Unset, model_push rejects what a scan does, and model_predict
  /// nothing.
  std::optional<double> reject = {};
  /// Of model_push. What is 0 or empty is as in a scan.
  std::size_t window = 0;
  std::size_t step = 0;
  std::string min_duration = {};
};

}  // namespace shapejit
