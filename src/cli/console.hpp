#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shapejit/run_options.hpp"

namespace shapejit::cli {

// Each of these writes one line to standard error, in place of the progress bar.
void print_error(std::string_view message);
void print_warning(std::string_view message);
void print_note(std::string_view message);

/// Draws a bar if standard error is a terminal. A negative fraction shows the stage alone.
void show_progress(const Progress& progress);
void clear_progress();

/// The text with its control characters escaped, so that it stays on its line and cannot steer a
/// terminal.
std::string printable(std::string_view text);

/// Lines of left-aligned columns, whose cells are made printable.
using Table = std::vector<std::vector<std::string>>;
std::string format_table(const Table& rows);

}  // namespace shapejit::cli
