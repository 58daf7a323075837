#include "datasets/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/fail.hpp"

namespace shapejit::datasets {
namespace {

using namespace std::string_view_literals;

/// Converts all but a last character that is cut short, which stays in `bytes`. `mend` takes what
/// is no character off the front of `bytes`, and returns what stands for it.
template <class Mend>
std::string convert(const char* from, const char* to, std::string_view& bytes, const Mend& mend) {
  std::string text(3 * bytes.size(), '\0');
  char* out = text.data();
  std::size_t room = text.size();
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) fail("the C library cannot read {}", from);
  while (true) {
    char* in = const_cast<char*>(bytes.data());
    std::size_t left = bytes.size();
    const bool failed = left > 0 && iconv(converter, &in, &left, &out, &room) == SIZE_MAX;
    bytes = {in, left};
    if (!failed || errno != EILSEQ) break;
    const std::string mended = mend();
    out = std::ranges::copy(mended, out).out;
    room -= mended.size();
  }
  iconv_close(converter);
  text.resize(text.size() - room);
  return text;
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
  std::string_view rest = undecoded_.append(bytes);
  std::string text = convert(big_endian_ ? "UTF-16BE" : "UTF-16LE", "UTF-8", rest, [&] {
    rest.remove_prefix(2);
    return "\ufffd";
  });
  undecoded_.erase(0, undecoded_.size() - rest.size());
  return text;
}

std::string to_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) return std::string(text);
  bool is_utf8 = true;
  std::string_view rest = text;
  convert("UTF-8", "UTF-16LE", rest, [&] {
    is_utf8 = false;
    rest = {};
    return "";
  });
  if (is_utf8 && rest.empty()) return std::string(text);
  // The five bytes that Windows-1252 lacks are Latin-1's.
  return convert("CP1252", "UTF-8", text,
                 [&] { return std::string{'\xc2', std::exchange(text, text.substr(1)).front()}; });
}

std::string from_utf32(std::string_view bytes, bool big_endian) {
  return convert(big_endian ? "UTF-32BE" : "UTF-32LE", "UTF-8", bytes, [&] {
    bytes.remove_prefix(4);
    return "\ufffd";
  });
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
      {"\x93NUMPY", "a NumPy array, which is read only as a whole data set, and not from a pipe"},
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

}  // namespace shapejit::datasets
