#pragma once

#include <fmt/format.h>

#include "shapejit/error.hpp"

namespace shapejit::cli {

/// For bad usage, which ends the program with exit_bad_input.
template <class... Args>
[[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace shapejit::cli
