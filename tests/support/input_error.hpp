#pragma once

#include <gmock/gmock.h>

#include <string>

#include "shapejit/error.hpp"

namespace shapejit::test {

/// The message of the InputError that `call` throws, or a note that it threw none.
template <class Call>
std::string input_error_of(const Call& call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace shapejit::test

#define EXPECT_INPUT_ERROR(statement, text) \
  EXPECT_THAT(::shapejit::test::input_error_of([&] { statement; }), ::testing::HasSubstr(text))
