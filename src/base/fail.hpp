#pragma once

#include <fmt/format.h>

#include <array>
#include <span>
#include <utility>

#include "shapejit/error.hpp"

/// Only so that a format string may take one: compose() keeps its parts.
template <>
struct fmt::formatter<shapejit::Diagnostic> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const shapejit::Diagnostic& message, format_context& context) const {
    return fmt::format_to(context.out(), "{}", message.text());
  }
};

namespace shapejit {

inline Diagnostic place_of(std::size_t series, std::optional<std::size_t> channel = {},
                           std::optional<std::size_t> point = {}) {
  return {{SeriesPlace{series, channel, point}}};
}

inline Diagnostic option_named(std::string_view name, std::string value = "") {
  return {{OptionSetting{std::string(name), std::move(value)}}};
}

/// `nested` has an entry for each argument, which is null unless that is a Diagnostic.
Diagnostic compose_parts(fmt::string_view format, fmt::format_args args,
                         std::span<const Diagnostic* const> nested);

/// As fmt::format, without escaped or numbered braces. Places and options stay parts.
template <class... Args>
Diagnostic compose(fmt::format_string<const Args&...> format, const Args&... args) {
  [[maybe_unused]] const auto nested = []<class T>(const T& arg) -> const Diagnostic* {
    if constexpr (std::is_same_v<T, Diagnostic>) return &arg;
    return nullptr;
  };
  return compose_parts(format, fmt::make_format_args(args...),
                       std::array<const Diagnostic*, sizeof...(Args)>{nested(args)...});
}

/// The message with each of its places or options replaced by what `reword` returns for it.
template <class Part, class Reword>
Diagnostic reworded(Diagnostic message, const Reword& reword) {
  for (auto& part : message.parts) {
    if (const Part* own = std::get_if<Part>(&part)) part = reword(Part(*own));
  }
  return message;
}

/// Throws an InputError with a composed message.
template <class... Args>
[[noreturn]] void reject(fmt::format_string<const Args&...> format, const Args&... args) {
  throw InputError(compose<Args...>(format, args...));
}

/// Throws an Error with a formatted message.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// Calls `work` on some of the series. In its errors, series i becomes series `number(i)`.
template <class Number, class Work>
auto renumbering_series(const Number& number, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(reworded<SeriesPlace>(error.diagnostic(), [&](SeriesPlace place) {
      place.series = number(place.series);
      return place;
    }));
  }
}

}  // namespace shapejit
