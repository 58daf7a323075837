#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "shapejit/any_model.hpp"

namespace shapejit::cli {
namespace {

struct ExportArguments {
  std::string model;
  std::string output;
  bool main = false;
};

int run_export(const ExportArguments& arguments) {
  const AnyModel model = AnyModel::load(arguments.model);
  arguments.output == "-" ? print(model.c_source("model", arguments.main))
                          : model.export_c(arguments.output, arguments.main);
  return exit_success;
}

}  // namespace

Command export_command() {
  const auto arguments = std::make_shared<ExportArguments>();
  Command command{.name = "export",
                  .summary = "Write a model as C99 that needs no library but libm, and no heap",
                  .examples = {"shapejit export model.sjm -o model.c",
                               "shapejit export model.sjm -o model.c --main && cc -O2 model.c -lm"},
                  .run = [arguments] { return run_export(*arguments); }};
  command.positional("MODEL", "A model file", arguments->model);
  command
      .option("-o,--output", "FILE", "A .c file; its header is written beside it",
              store(arguments->output))
      .required = true;
  command.flag("--main", "Add a main that reads a series from each line, and prints its label",
               arguments->main);
  return command;
}

}  // namespace shapejit::cli
