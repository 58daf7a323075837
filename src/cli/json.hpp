#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace shapejit::cli {

/// A JSON value to write. It stands in front of nlohmann/json, which is slow to compile.
class Json {
 public:
  using Array = std::vector<Json>;
  using Object = std::vector<std::pair<std::string, Json>>;
  using Value = std::variant<std::nullptr_t, bool, std::int64_t, std::uint64_t, double, std::string,
                             Array, Object>;

  Json() = default;
  Json(bool value) : value_(value) {}
  Json(std::signed_integral auto value) : value_(std::int64_t{value}) {}
  Json(std::unsigned_integral auto value) : value_(std::uint64_t{value}) {}
  Json(double value) : value_(value) {}
  Json(const char* text) : value_(std::string(text)) {}
  Json(std::string_view text) : value_(std::string(text)) {}
  Json(std::string text) : value_(std::move(text)) {}
  template <class T>
  Json(const std::optional<T>& value) : Json(value ? Json(*value) : Json()) {}

  /// Keys keep their order.
  static Json object(Object members = {});
  static Json array(Array items = {});
  template <std::ranges::range Range>
  static Json array_of(const Range& items) {
    return array(Array(std::ranges::begin(items), std::ranges::end(items)));
  }

  /// Adds a member to an object.
  void set(std::string key, Json value);
  /// Adds an item to an array.
  void push(Json item);

  const Value& value() const { return value_; }

  /// Indented, with a last newline. Bytes that are not UTF-8 become U+FFFD, and NaN becomes null.
  std::string dump() const;
  /// On one line, with no newline.
  std::string dump_compact() const;

 private:
  Value value_;
};

}  // namespace shapejit::cli
