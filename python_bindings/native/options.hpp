#pragma once

#include "bindings.hpp"

namespace shapejit::python {

/// `options` is JSON text. Throws InputError for a bad option.
Recipe recipe_of(std::string_view method, std::string_view options);

}  // namespace shapejit::python
