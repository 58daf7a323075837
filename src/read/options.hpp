#pragma once

#include "shapejit/dataset.hpp"

namespace shapejit::read {

/// The options, with what a model remembers in place of those that are not given. Columns and how
/// times are spelled are left out: they hold only where the file has them, and shows nothing else.
ReadOptions with_remembered(ReadOptions options);
/// What the model remembers of an option, or nothing.
std::string remembered(const ReadOptions& options, const std::string& name);
/// Likewise for an option that takes a list.
std::vector<std::string> remembered_list(const ReadOptions& options, std::string_view name);
/// Adds the options that a model should remember.
void note_options(Schema& schema, const ReadOptions& options);

inline bool wants_labels(const ReadOptions& options) {
  return !options.to_predict || options.to_predict->keeps_labels;
}

}  // namespace shapejit::read
