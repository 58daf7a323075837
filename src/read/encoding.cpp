#include "read/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cstdint>

#include "base/fail.hpp"

namespace shapejit::read {

std::string decode(std::string_view& bytes, const char* encoding) {
  std::string text(3 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("iconv cannot read {}", encoding);
  if (left > 0) iconv(converter, &in, &left, &out, &room);
  iconv_close(converter);
  bytes = {in, left};
  text.resize(text.size() - room);
  return text;
}

const char* wide_encoding_of(std::string_view head) {
  using namespace std::string_view_literals;
  // Without a byte-order mark, ASCII shows as a zero in every other byte.
  std::string zeros;
  for (const char c : head.substr(0, 8)) zeros += c == 0 ? '0' : 'x';
  if (head.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (head.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (head.starts_with("\xff\xfe") || zeros == "x0x0x0x0") return "UTF-16LE";
  return head.starts_with("\xfe\xff") || zeros == "0x0x0x0x" ? "UTF-16BE" : nullptr;
}

std::string to_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) return std::string(text);
  // glibc's UTF-8 goes on beyond Unicode, which Python would refuse.
  const bool is_unicode = std::ranges::none_of(text, [](unsigned char c) { return c >= 0xf4; });
  for (const char* encoding : {is_unicode ? "UTF-8" : "CP1252", "CP1252"}) {
    std::string_view rest = text;
    if (std::string decoded = decode(rest, encoding); rest.empty()) return decoded;
  }
  return decode(text, "LATIN1");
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

}  // namespace shapejit::read
