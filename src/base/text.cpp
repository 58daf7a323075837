#include "base/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <memory>

namespace shapejit {
namespace {

constexpr std::string_view size_prefixes = "kmgt";

std::string mapped_by(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, decltype(&std::free)> owner(bytes, std::free);
  return size < 0 ? std::string(text) : std::string(bytes, bytes + size);
}

template <class T>
std::optional<T> parse_whole(std::string_view text) {
  T value{};
  const char* first = std::to_address(text.begin());
  const char* last = first + text.size();
  const auto [end, error] = std::from_chars(first, last, value);
  if (error != std::errc() || end != last) return std::nullopt;
  return value;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string composed(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
  return is_ascii ? std::string(text) : mapped_by(text, 0);
}

std::string folded(std::string_view text) {
  return mapped_by(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

std::optional<double> parse_finite(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto value = parse_whole<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  return parse_whole<std::uint64_t>(text);
}

std::optional<std::uint64_t> parse_byte_size(std::string_view text) {
  const std::string lower = lowered(trimmed(text));
  std::string_view rest = lower;
  const bool binary_suffix = rest.ends_with("ib");
  if (rest.ends_with('b')) rest.remove_suffix(binary_suffix ? 2 : 1);
  const std::size_t prefix =
      rest.empty() ? std::string_view::npos : size_prefixes.find(rest.back());
  double unit = 1;
  if (prefix != std::string_view::npos) {
    unit = std::ldexp(1.0, 10 * static_cast<int>(prefix + 1));
    rest.remove_suffix(1);
  } else if (binary_suffix) {
    return std::nullopt;
  }
  const auto count = parse_finite(trimmed(rest));
  if (!count || *count < 0 || *count * unit >= 0x1p63) return std::nullopt;
  return static_cast<std::uint64_t>(*count * unit);
}

std::string format_byte_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double count = static_cast<double>(bytes) / 1024;
  std::size_t prefix = 0;
  for (; count >= 1024 && prefix + 1 < size_prefixes.size(); ++prefix) count /= 1024;
  return fmt::format("{:.1f} {}iB", count, "KMGT"[prefix]);
}

std::optional<std::string> environment_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace shapejit
