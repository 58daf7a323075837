#pragma once

#include <string>
#include <string_view>

namespace shapejit::read {

/// Takes from `bytes` all up to the first that are no whole character, and returns it in UTF-8.
std::string decode(std::string_view& bytes, const char* encoding);

/// That of a file which begins with these bytes, if it is wider than a byte; otherwise null.
const char* wide_encoding_of(std::string_view head);

/// The text itself if it is UTF-8. Otherwise it is read as Windows-1252, or else as Latin-1.
std::string to_utf8(std::string_view text);

/// The start of the text in quotes, fit for a message of one line.
std::string excerpt(std::string_view text);

}  // namespace shapejit::read
