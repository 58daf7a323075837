#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "shapejit/any_model.hpp"

namespace shapejit::cli {

void export_command(CommandLine& line) {
  line.examples = {"shapejit export model.sjm -o model.c",
                   "shapejit export model.sjm -o model.c --reject 0.01 --min-duration 10s",
                   "shapejit export model.sjm -o model.c --main && cc -O2 model.c -lm"};
  std::string path;
  std::string output;
  ExportOptions options;
  line.positional("MODEL", "A model file", path);
  line.option("-o,--output", "FILE", "A .c file; its header is written beside it", store(output),
              Need::required);
  line.flag("--main", "Add a main that reads a series from each line, and prints its label",
            options.with_main);
  line.option("--reject", "SHARE",
              "Label as unknown what is less like the training data than all but this share of it",
              [&](const std::string& value) { options.reject = to_number(value); });
  line.group = "Events of model_push (default: those of scan)";
  line.option("--window", "ROWS", "Of a window", store_count(options.window, 2));
  line.option("--step", "ROWS", "From one window to the next", store_count(options.step, 1));
  line.option("--min-duration", "ROWS|TIME", "Of an event, such as 50 or 10s",
              store(options.min_duration));
  line.parse();

  const AnyModel model = AnyModel::load(path);
  output == "-" ? print(model.c_source("model", options)) : model.export_c(output, options);
}

}  // namespace shapejit::cli
