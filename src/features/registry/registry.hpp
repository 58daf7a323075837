#pragma once

#include "block/method.hpp"

// The kinds of block and the methods, by name. Nothing else lists them.
namespace shapejit::registry {

/// Throws InputError for an unknown name.
const detail::BlockKind& kind_named(std::string_view name);
const detail::Method& method_named(std::string_view name);

/// For what is defined outside the library. It must outlive the process's models, and be added
/// before a second thread uses the library.
void add(const detail::BlockKind& kind);
void add(const detail::Method& method);

}  // namespace shapejit::registry
