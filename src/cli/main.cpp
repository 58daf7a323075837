#include "cli/commands.hpp"

int main(int argc, char** argv) {
  return shapejit::cli::run_program({argv + 1, argv + argc});
}
