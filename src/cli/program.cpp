#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"

namespace shapejit::cli {
namespace {

void choose_command(CommandLine& line) {
  line.examples = {
      "shapejit generate -o train.ts --seed 1", "shapejit generate -o test.ts --seed 2",
      "shapejit evaluate train.ts test.ts",     "shapejit fit train.ts -o model.sjm",
      "shapejit predict model.sjm test.ts",     "shapejit evaluate --help"};
  line.run_one_of({
      {"evaluate", "Score a fit on another file or by cross-validation, or score a saved model",
       evaluate_command},
      {"fit", "Fit a model and save it", fit_command},
      {"update", "Teach a saved model more series, without the old ones", update_command},
      {"predict", "Print a model's label or number for each series of a file of any size",
       predict_command},
      {"scan", "Print the events of a recording as CSV, as its rows come", scan_command},
      {"explain", "Write how much each point of each series speaks for its prediction",
       explain_command},
      {"export", "Write a model as C99 that needs no library but libm, and no heap",
       export_command},
      {"transform", "Write a model's features for each series of a file of any size",
       transform_command},
      {"inspect", "Describe a model and its most important shapelets", inspect_command},
      {"experiment", "Run data sets times resamples, and write tsml-eval's result files",
       experiment_command},
      {"generate", "Write the Cylinder-Bell-Funnel problem at any size", generate_command},
      {"warmup", "Compile into the cache the kernels that a fit's options or a model need",
       warmup_command},
      {"cache", "Inspect or maintain the kernel cache; safe while jobs run", cache_command},
      {"info", "Show the CPU, LLVM, threads, memory and cache that would be used", info_command},
  });
}

}  // namespace

int run_program(const std::vector<std::string>& arguments) {
  try {
    guard_outputs();
    const Command program{
        "shapejit",
        "Classifies time series, or predicts numbers from them, with dilated shapelets.",
        choose_command};
    const int status = CommandLine::run(program, arguments);
    clear_progress();
    return status;
  } catch (const std::exception& error) {
    return report_failure("", error);
  }
}

}  // namespace shapejit::cli
