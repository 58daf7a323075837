#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers and sizes as options and messages spell them.
namespace shapejit {

std::string_view trimmed(std::string_view text);

/// Lowers ASCII letters only, whatever the locale.
std::string lowered(std::string_view text);

/// The finite number that the whole text spells, whatever the locale.
std::optional<double> parse_finite(std::string_view text);

std::optional<std::uint64_t> parse_unsigned(std::string_view text);

/// A size such as "1048576", "500M", "1.5G" or "2GiB". The units are powers of 1024.
std::optional<std::uint64_t> parse_byte_size(std::string_view text);

/// Such as "1.5 GiB".
std::string format_byte_size(std::uint64_t bytes);

}  // namespace shapejit
