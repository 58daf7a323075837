#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"

namespace shapejit::cli {
namespace {

Command program() {
  return {
      .name = "shapejit",
      .summary = "Classifies time series, or predicts numbers from them, with dilated shapelets.",
      .examples = {"shapejit generate -o train.ts --seed 1",
                   "shapejit generate -o test.ts --seed 2", "shapejit evaluate train.ts test.ts",
                   "shapejit fit train.ts -o model.sjm", "shapejit predict model.sjm test.ts",
                   "shapejit evaluate --help"},
      .subcommands = {
          evaluate_command(),
          fit_command(),
          predict_command(),
          scan_command(),
          explain_command(),
          export_command(),
          transform_command(),
          inspect_command(),
          experiment_command(),
          generate_command(),
          warmup_command(),
          cache_command(),
          info_command(),
      }};
}

}  // namespace

int run_program(const std::vector<std::string>& arguments) {
  try {
    guard_outputs();
    const int status = run_command_line(program(), arguments);
    clear_progress();
    return status;
  } catch (const std::exception& error) {
    return report_failure("", error);
  }
}

}  // namespace shapejit::cli
