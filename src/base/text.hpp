#pragma once

#include "shapejit/text.hpp"

namespace shapejit {

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

}  // namespace shapejit
