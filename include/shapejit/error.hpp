#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace shapejit {

/// Where in the series of a call something is. All count from 0.
struct SeriesPlace {
  std::size_t series = 0;
  std::optional<std::size_t> channel;
  std::optional<std::size_t> point;
};

/// An option that is at fault or that would help, such as "min_length".
struct OptionSetting {
  std::string name;
  std::string value;  ///< The one that is advised, if any.
};

/// What an error or a warning says, in parts, so that a program can word places and options in its
/// own way and never has to search the text.
struct Diagnostic {
  std::vector<std::variant<std::string, SeriesPlace, OptionSetting>> parts;

  /// The first of their kind.
  std::optional<SeriesPlace> place() const;
  std::optional<OptionSetting> option() const;
  /// Such as `series 3, channel 0, point 7` for a place, and `missing="interpolate"` for an option.
  std::string text() const;
};

/// A failure that is not the caller's doing, such as a full disk.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bad data, options or files. The message is one line that names the place and the cause.
class InputError : public Error {
 public:
  using Error::Error;
  explicit InputError(Diagnostic diagnostic);

  Diagnostic diagnostic() const;

 private:
  std::shared_ptr<const Diagnostic> diagnostic_;
};

}  // namespace shapejit
