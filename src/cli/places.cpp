#include "cli/places.hpp"

#include <charconv>
#include <string_view>

#include "base/fail.hpp"
#include "cli/flags.hpp"

namespace shapejit::cli {

void rethrow_with_place(const InputError& error, const Dataset& data) {
  const std::string reworded = with_flag_names(error.what());
  const std::string_view message = reworded;
  constexpr std::string_view marker = "series ";
  const char* end = std::to_address(message.end());
  for (std::size_t at = message.find(marker); at != std::string_view::npos;
       at = message.find(marker, at + 1)) {
    std::size_t index = 0;
    const auto [rest, status] = std::from_chars(&message[at] + marker.size(), end, index);
    if (status != std::errc() || index >= data.lines.size()) continue;
    reject("{}:{}: {}the series{}", data.source, data.lines[index], message.substr(0, at),
           std::string_view(rest, end));
  }
  reject("{}: {}", data.source, message);
}

}  // namespace shapejit::cli
