#pragma once

#include "bindings.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::python {

/// `options` is JSON text. Throws InputError for a bad option.
Recipe recipe_of(std::string_view method, std::string_view options);

/// The names and texts of options of reading.
using ReadSettings = std::vector<std::pair<std::string, std::string>>;
ReadOptions read_options_of(const ReadSettings& settings, const RunOptions& run);

}  // namespace shapejit::python
