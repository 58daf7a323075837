#pragma once

#include <stdexcept>

namespace shapejit {

/// A failure that is not the caller's doing, such as a full disk.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad data, options or files. The message is one line that names the place and the cause.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace shapejit
