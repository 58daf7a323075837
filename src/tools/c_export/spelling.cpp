#include "c_export/spelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace shapejit::c_export {
namespace {

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool is_plain(char c) {
  return is_letter(c) || (c >= '0' && c <= '9');
}

}  // namespace

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    literal += is_plain(c) || c == ' ' || c == '_' || c == '-' || c == '.'
                   ? std::string(1, c)
                   : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string with_name(std::string_view text, std::string name) {
  std::ranges::replace_if(name, std::not_fn(is_plain), '_');
  if (name.empty() || !is_letter(name[0])) name = "model_" + name;
  std::string capitals = name;
  for (char& c : capitals) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  std::string result;
  for (const char c : text)
    result += c == '@' ? name : c == '$' ? capitals : std::string_view(&c, 1);
  return result;
}

}  // namespace shapejit::c_export
