#pragma once

#include "cli/command.hpp"

namespace shapejit::cli {

// Each is defined in the file of its name, and listed in main.cpp.
Command info_command();

}  // namespace shapejit::cli
