#pragma once

#include <string>
#include <string_view>

// Users' text in C.
namespace shapejit::c_export {

/// A literal. No byte of the text can end it, or be taken for a trigraph or a placeholder.
std::string c_string(std::string_view text);

/// With an identifier made of `name` for each '@', and the same in capitals for each '$'.
std::string with_name(std::string_view text, std::string name);

}  // namespace shapejit::c_export
