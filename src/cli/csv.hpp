#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace shapejit::cli {

/// The text as a quoted cell. One that a spreadsheet would run as a formula gets an apostrophe in
/// front; numbers such as -1 do not.
std::string csv_text(std::string_view text);

/// The same, but without quotes where it needs none.
std::string csv_cell(std::string_view text);

/// Appends the numbers, each with the fewest digits that read back as the same double.
void append_numbers(std::string& line, std::span<const double> numbers, char separator = ',');

/// `extension` is in lower case, such as ".csv", and matches any case.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

}  // namespace shapejit::cli
