#pragma once

#include "bindings.hpp"
#include "shapejit/options.hpp"

namespace shapejit::python {

/// The keys are the names of the fields. Throws InputError for a bad option.
TransformOptions options_from(const py::dict& fields);
py::dict to_dict(const TransformOptions& options);

}  // namespace shapejit::python
