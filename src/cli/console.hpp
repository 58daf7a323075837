#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "shapejit/run_options.hpp"

namespace shapejit::cli {

using Json = nlohmann::ordered_json;

// Each of these writes one line to standard error, in place of the progress bar.
void print_warning(std::string_view message);
void print_note(std::string_view message);

/// A message of the library, with flags such as --max-shapelets for its options.
std::string with_flags(Diagnostic message);
std::string flag_of(std::string_view option);
/// Prints the error after `prefix`, and returns the exit status that it calls for.
int report_failure(std::string_view prefix, const std::exception& error);

/// Bytes that are not UTF-8 become U+FFFD, and NaN becomes null. Indented text ends in a newline.
std::string json_text(const Json& json, bool indented = true);

/// Draws a bar if standard error is a terminal. A negative fraction shows the stage alone.
void show_progress(const Progress& progress);
void clear_progress();
/// Options under which the library shows its progress and its warnings in these ways.
RunOptions reporting_on_console();

/// The text with its control characters escaped, so that it stays on its line and cannot steer a
/// terminal.
std::string printable(std::string_view text);

/// Lines of left-aligned columns, whose cells are made printable.
using Table = std::vector<std::vector<std::string>>;
std::string format_table(const Table& rows);

}  // namespace shapejit::cli
