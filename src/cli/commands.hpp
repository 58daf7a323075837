#pragma once

#include "cli/command_line.hpp"

namespace shapejit::cli {

// Each is defined in the file of its name, and listed in program.cpp.
void evaluate_command(CommandLine& line);
void fit_command(CommandLine& line);
void update_command(CommandLine& line);
void predict_command(CommandLine& line);
void scan_command(CommandLine& line);
void explain_command(CommandLine& line);
void export_command(CommandLine& line);
void transform_command(CommandLine& line);
void inspect_command(CommandLine& line);
void experiment_command(CommandLine& line);
void generate_command(CommandLine& line);
void warmup_command(CommandLine& line);
void cache_command(CommandLine& line);
void info_command(CommandLine& line);

/// The whole program. Returns its exit status.
int run_program(const std::vector<std::string>& arguments);

}  // namespace shapejit::cli
