#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "shapejit/any_model.hpp"

namespace shapejit::cli {

void export_command(CommandLine& line) {
  line.examples = {"shapejit export model.sjm -o model.c",
                   "shapejit export model.sjm -o model.c --main && cc -O2 model.c -lm"};
  std::string path;
  std::string output;
  bool with_main = false;
  line.positional("MODEL", "A model file", path);
  line.option("-o,--output", "FILE", "A .c file; its header is written beside it", store(output),
              Need::required);
  line.flag("--main", "Add a main that reads a series from each line, and prints its label",
            with_main);
  line.parse();

  const AnyModel model = AnyModel::load(path);
  output == "-" ? print(model.c_source("model", with_main)) : model.export_c(output, with_main);
}

}  // namespace shapejit::cli
