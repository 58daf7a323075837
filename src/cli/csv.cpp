#include "cli/csv.hpp"

#include <array>
#include <charconv>

#include "base/text.hpp"

namespace shapejit::cli {

std::string csv_text(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_formula = text.find_first_of("=+-@\t\r\n") == first && first != std::string::npos &&
                          !parse_finite(text);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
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
