#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shapejit::datasets {

/// Turns UTF-16 into UTF-8, in pieces that may end anywhere.
class Utf16Decoder {
 public:
  /// A decoder, if a file that begins with these bytes is UTF-16.
  static std::optional<Utf16Decoder> recognize(std::string_view head);

  std::string decode(std::string_view bytes);
  /// Whether the bytes so far end inside a character.
  bool is_incomplete() const { return !undecoded_.empty(); }

 private:
  explicit Utf16Decoder(bool big_endian) : big_endian_(big_endian) {}

  bool big_endian_;
  std::string undecoded_;
};

/// The text itself if it is UTF-8. Otherwise it is read as Windows-1252, which includes Latin-1.
std::string to_utf8(std::string_view text);

std::string from_utf32(std::string_view bytes, bool big_endian);

/// Throws InputError if a file that begins with these bytes holds no text, and says what it holds.
void reject_binary(std::string_view head);

/// The start of the text in quotes, fit for a message of one line.
std::string excerpt(std::string_view text);

}  // namespace shapejit::datasets
