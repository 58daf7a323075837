#pragma once

#include <string_view>

#include "shapejit/run_options.hpp"

namespace shapejit {

// Call these on the thread that entered the library, holding no lock: callbacks may throw or
// re-enter.

void warn(const RunOptions& run, Warning::Kind kind, Diagnostic message);

void report_progress(const RunOptions& run, std::string_view stage, double fraction);

}  // namespace shapejit
