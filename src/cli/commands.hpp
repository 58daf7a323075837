#pragma once

#include "cli/command.hpp"

namespace shapejit::cli {

// Each is defined in the file of its name, and listed in program.cpp.
Command evaluate_command();
Command fit_command();
Command predict_command();
Command scan_command();
Command explain_command();
Command export_command();
Command transform_command();
Command inspect_command();
Command experiment_command();
Command generate_command();
Command warmup_command();
Command cache_command();
Command info_command();

/// The whole program. Returns its exit status.
int run_program(const std::vector<std::string>& arguments);

}  // namespace shapejit::cli
