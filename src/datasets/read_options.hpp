#pragma once

#include "shapejit/dataset.hpp"

// The options of reading, by name. Flags, Python's keywords and what a model remembers are text.
namespace shapejit::datasets {

/// The options, with what a model remembers in place of those that are not given.
ReadOptions with_remembered(ReadOptions options);

inline bool wants_labels(const ReadOptions& options) {
  return !options.to_predict || options.to_predict->keeps_labels;
}

/// What the model remembers of an option, or nothing.
std::string remembered(const ReadOptions& options, const std::string& name);

void warn(const ReadOptions& options, Diagnostic message);

}  // namespace shapejit::datasets
