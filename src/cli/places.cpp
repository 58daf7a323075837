#include "cli/places.hpp"

#include <charconv>
#include <optional>
#include <string_view>

#include "base/fail.hpp"
#include "cli/flags.hpp"

namespace shapejit::cli {
namespace {

/// Takes the words and the number after them from the front of the text, if they are there.
std::optional<std::size_t> take_index(std::string_view& text, std::string_view words) {
  if (!text.starts_with(words)) return std::nullopt;
  const char* end = std::to_address(text.end());
  std::size_t index = 0;
  const auto [rest, status] = std::from_chars(&text.front() + words.size(), end, index);
  if (status != std::errc()) return std::nullopt;
  text = {rest, end};
  return index;
}

}  // namespace

void rethrow_with_place(const InputError& error, const Dataset& data) {
  const std::string message = with_flag_names(error.what());
  for (std::size_t at = 0; at < message.size(); ++at) {
    std::string_view rest = std::string_view(message).substr(at);
    const auto series = take_index(rest, "series ");
    if (!series || *series >= data.lines.size()) continue;
    // The library counts from 0, and messages about files from 1.
    const auto channel = take_index(rest, ", channel ");
    const auto point = take_index(rest, ", point ");
    const std::string place = channel && point
                                  ? fmt::format("channel {}, value {}", *channel + 1, *point + 1)
                                  : "the series";
    reject("{}:{}: {}{}{}", data.source, data.lines[*series], message.substr(0, at), place, rest);
  }
  reject("{}: {}", data.source, message);
}

}  // namespace shapejit::cli
