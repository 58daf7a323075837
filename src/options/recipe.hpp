#pragma once

#include <string_view>

#include "shapejit/options.hpp"

namespace shapejit {

enum class Method { rdst, ensemble, pooled };

std::string_view name_of(Method method);
/// Throws InputError for an unknown name.
Method parse_method(std::string_view name);

/// The pooled model's are only the seed, max_shapelets and the solver.
TransformOptions default_options(Method method);

/// All that decides a model, beside the data.
struct Recipe {
  Method method = Method::rdst;
  TransformOptions options;
};

}  // namespace shapejit
