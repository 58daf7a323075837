#pragma once

#include <string_view>

#include "shapejit/options.hpp"

namespace shapejit {

enum class Method { rdst, ensemble };

std::string_view name_of(Method method);
/// Throws InputError for an unknown name.
Method parse_method(std::string_view name);

/// All that decides a model, beside the data.
struct Recipe {
  Method method = Method::rdst;
  TransformOptions options;
};

}  // namespace shapejit
