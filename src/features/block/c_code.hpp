#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What kinds of block build their C from. An exported model has its code in two builds: one in
// doubles for series of any length, and one in floats for a stream. In the text, '`' stands for the
// build's suffix, so wide` is its number type. '@' is the model's name, and '$' that in capitals.
namespace shapejit::detail {

/// A piece of C, and the flash that it takes on a Cortex-M4.
class CSource {
 public:
  enum class Build { shared, doubles, floats };

  explicit CSource(Build build) : build_(build) {}

  /// `bytes` bounds its machine code. tests/python/test_firmware.py checks the sums.
  void code(std::string_view text, std::size_t bytes = 0);
  void append(const CSource& other);
  void define(std::string_view name, std::string_view value);
  void define(std::string_view name, std::size_t value);
  /// A literal of the type wide`, in hexadecimal, which every compiler reads exactly.
  std::string number(double value);
  /// A constant array of wide`. With `as_floats` it is one of float in either build.
  void numbers(std::string_view name, std::span<const double> values, bool as_floats = false);
  /// Of the narrowest unsigned type that holds them.
  void counts(std::string_view name, std::span<const std::size_t> values);
  /// Of signed integers of 8 or 16 bits.
  void levels(std::string_view name, std::span<const std::int16_t> values, int bits);

  bool has_floats() const { return build_ == Build::floats; }
  const std::string& text() const { return text_; }
  std::size_t bytes() const { return bytes_; }
  /// Whether it was given a number that is too large to compute with in floats.
  bool overflows() const { return overflows_; }

 private:
  std::string literal(double value, bool as_float);
  template <class Value, class Spell>
  void table(std::string_view type, std::size_t size, std::string_view name,
             std::span<const Value> values, const Spell& spell);

  Build build_;
  std::string text_;
  std::size_t bytes_ = 0;
  bool overflows_ = false;
};

/// Each build defines add_features`(job), which calls add_feature`(job, column, value) for the
/// columns in ascending order. c_export/runtime.hpp has what it may call.
struct CCode {
  CSource shared{CSource::Build::shared};
  CSource doubles{CSource::Build::doubles};
  CSource floats{CSource::Build::floats};
  std::string work;  ///< The doubles that `work` must have room for, in terms of `length`.
  /// The room that a stream's window needs in `work` and in `tallies`. Both are at least 1.
  std::size_t stream_work = 1;
  std::size_t stream_tallies = 1;
  std::size_t stack = 0;           ///< The bytes of its arrays there.
  std::set<std::size_t> channels;  ///< That it loads.
};

}  // namespace shapejit::detail
