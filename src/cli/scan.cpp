#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/csv.hpp"
#include "cli/flags.hpp"
#include "cli/streaming.hpp"

namespace shapejit::cli {
namespace {

struct ScanArguments : ModelArguments {
  ScanOptions scan;
};

int run_scan(const ScanArguments& arguments) {
  const AnyModel model = arguments.load();
  Output output = arguments.open_output();
  ScanOptions options = arguments.scan;
  options.read = arguments.engine.limited(arguments.read);
  bool has_ids = false;
  const auto write_line = [&](const std::string& cells, const std::string& id) {
    output.write(cells + (has_ids ? "," + id : "") + "\n");
    output.flush();
  };
  const Engine engine = arguments.engine.make_engine();
  // A bar for each block of windows would say nothing.
  RunOptions run = engine.run_options();
  run.on_progress = nullptr;
  options.on_begin = [&](bool ids, bool /*has_times*/) {
    has_ids = ids;
    write_line("start,end,label,confidence", "id");
  };
  const auto write_event = [&](const Event& event) {
    write_line(fmt::format("{},{},{},{:.4f}", csv_cell(event.start), csv_cell(event.end),
                           csv_cell(event.label), event.confidence),
               csv_cell(event.recording));
  };
  model.scan(engine.with(run), std::filesystem::path(arguments.data), write_event, options);
  output.commit();
  return exit_success;
}

}  // namespace

Command scan_command() {
  const auto arguments = std::make_shared<ScanArguments>();
  Command command{.name = "scan",
                  .summary = "Print the events of a recording as CSV, as its rows come",
                  .examples = {"shapejit scan model.sjm log.csv --min-duration 10s --reject 0.01",
                               "tail -n +1 -f log.csv | shapejit scan model.sjm -"},
                  .run = [arguments] { return run_scan(*arguments); }};
  command.positional("MODEL", "A classifier's model file", arguments->model);
  command.positional("DATA", "A table with a row for each time step; - is standard input",
                     arguments->data);
  command.option("-o,--output", "FILE", "In place of standard output", store(arguments->output));
  command.option("--min-duration", "ROWS|TIME",
                 "Of an event, such as 50 or 10s (default: half a window)",
                 store(arguments->scan.min_duration));
  command.option(
      "--reject", "SHARE",
      "Label as unknown what is less like the training data than all but this share of it",
      store(arguments->scan.reject));
  add_read_flags(command, arguments->read);
  add_engine_flags(command, arguments->engine);
  return command;
}

}  // namespace shapejit::cli
