#include "io/encoding.hpp"

#include <array>
#include <utility>

#include "base/fail.hpp"

namespace shapejit::io {
namespace {

using namespace std::string_view_literals;

constexpr char32_t replacement_character = 0xfffd;

/// The bytes 0x80 to 0x9f. All others have their own value in Unicode.
constexpr std::u32string_view windows_1252 = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
static_assert(windows_1252.size() == 32);

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80 >> trailing) | (code >> (6 * trailing)));
  for (int i = trailing - 1; i >= 0; --i) {
    text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
  }
}

bool is_utf8(std::string_view text) {
  constexpr std::array<char32_t, 4> least = {0, 0x80, 0x800, 0x10000};
  for (std::size_t i = 0; i < text.size();) {
    const auto lead = static_cast<unsigned char>(text[i++]);
    if (lead < 0x80) continue;
    const std::size_t trailing = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead > 0xf4 || i + trailing > text.size()) return false;
    char32_t code = lead & (0x3fu >> trailing);
    for (const std::size_t end = i + trailing; i < end; ++i) {
      if ((text[i] & 0xc0) != 0x80) return false;
      code = code << 6 | (text[i] & 0x3f);
    }
    if (code < least[trailing] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
      return false;
  }
  return true;
}

}  // namespace

std::optional<Utf16Decoder> Utf16Decoder::recognize(std::string_view head) {
  if (head.starts_with("\xff\xfe\0\0"sv)) return std::nullopt;
  if (head.starts_with("\xff\xfe")) return Utf16Decoder(false);
  if (head.starts_with("\xfe\xff")) return Utf16Decoder(true);
  // Without a byte-order mark, ASCII shows as a zero in every other byte.
  constexpr std::size_t probe = 8;
  if (head.size() < probe) return std::nullopt;
  const bool big_endian = head[0] == 0;
  for (std::size_t i = 0; i < probe; ++i) {
    if ((head[i] == 0) != (big_endian == (i % 2 == 0))) return std::nullopt;
  }
  return Utf16Decoder(big_endian);
}

std::string Utf16Decoder::decode(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size() / 2);
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (!first_byte_) {
      first_byte_ = byte;
      continue;
    }
    const char32_t unit = big_endian_ ? *first_byte_ << 8 | byte : byte << 8 | *first_byte_;
    first_byte_.reset();
    const char32_t high = std::exchange(high_surrogate_, 0);
    const bool is_low = (unit & 0xfc00) == 0xdc00;
    if (high != 0 && is_low) {
      append_utf8(text, 0x10000 + ((high & 0x3ff) << 10 | (unit & 0x3ff)));
      continue;
    }
    if (high != 0) append_utf8(text, replacement_character);
    if ((unit & 0xfc00) == 0xd800) {
      high_surrogate_ = unit;
    } else {
      append_utf8(text, is_low ? replacement_character : unit);
    }
  }
  return text;
}

std::string to_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    append_utf8(result, byte >= 0x80 && byte < 0xa0 ? windows_1252[byte - 0x80] : byte);
  }
  return result;
}

void reject_binary(std::string_view head) {
  constexpr auto compressed = "compressed; unpack it, or pipe it to '-'"sv;
  constexpr auto utf32 = "UTF-32; save it as UTF-8"sv;
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kinds = {{
      {"\x1f\x8b", compressed},
      {"\x28\xb5\x2f\xfd", compressed},
      {"\xfd\x37zXZ", compressed},
      {"BZh91AY", compressed},
      {"PK\x03\x04", "a zip archive or a workbook; unpack it, or save the sheet as CSV"},
      {"\xd0\xcf\x11\xe0", "a workbook; save the sheet as CSV"},
      {"\x93NUMPY", "a NumPy array; save it as text, or use the Python package"},
      {"\xff\xfe\0\0"sv, utf32},
      {"\0\0\xfe\xff"sv, utf32},
  }};
  for (const auto& [magic, kind] : kinds) {
    if (head.starts_with(magic)) reject("the file is {}", kind);
  }
  const bool begins_with_comment = head.starts_with('#') || head.starts_with('%');
  if (!begins_with_comment && head.substr(0, 16).find('\0') != std::string_view::npos &&
      head.front() != '@') {
    reject("the file is not text; data sets are read from .ts, .arff, CSV and TSV files");
  }
}

std::string excerpt(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 40);
  while (size > 36 && size < text.size() && (text[size] & 0xc0) == 0x80) --size;
  std::string result = "'";
  for (const char c : to_utf8(text.substr(0, size))) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < 0x20 || byte == 0x7f ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return result + (size < text.size() ? "...'" : "'");
}

}  // namespace shapejit::io
