#pragma once

#include "shapejit/text.hpp"

namespace shapejit {

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

// These two leave what is not UTF-8 as it is.

/// The same for all spellings of a text in Unicode, such as an accent apart from its letter.
std::string composed(std::string_view text);
/// Also the same whatever the letters' case and width, and without invisible characters.
std::string folded(std::string_view text);

}  // namespace shapejit
