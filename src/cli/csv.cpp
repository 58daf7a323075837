#include "cli/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "shapejit/text.hpp"

namespace shapejit::cli {

std::string csv_text(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_formula = text.find_first_of("=+-@\t\r\n") == first && first != std::string::npos &&
                          !parse_finite(text);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

std::string csv_cell(std::string_view text) {
  const std::string cell = csv_text(text);
  const bool is_plain =
      cell.size() == text.size() + 2 && trimmed(text) == text &&
      std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == ',' || c == ';'; });
  return is_plain ? std::string(text) : cell;
}

void append_numbers(std::string& line, std::span<const double> numbers, char separator) {
  std::array<char, 32> digits{};
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) line += separator;
    line.append(digits.data(),
                std::to_chars(digits.data(), digits.data() + digits.size(), numbers[i]).ptr);
  }
}

bool has_extension(const std::filesystem::path& path, std::string_view extension) {
  return lowered(path.extension().string()) == extension;
}

}  // namespace shapejit::cli
