#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/streaming.hpp"

namespace shapejit::cli {

void scan_command(CommandLine& line) {
  line.examples = {"shapejit scan model.sjm log.csv --min-duration 10s --reject 0.01",
                   "tail -n +1 -f log.csv | shapejit scan model.sjm -"};
  ModelFlags flags(line, "In place of standard output", "A classifier's model file",
                   "A table with a row for each time step; - is standard input");
  ScanOptions options;
  line.option("--min-duration", "ROWS|TIME",
              "Of an event, such as 50 or 10s (default: half a window)",
              store(options.min_duration));
  line.option("--reject", "SHARE",
              "Label as unknown what is less like the training data than all but this share of it "
              "(default: only what is far from all of it; 0: nothing)",
              [&](const std::string& value) { options.reject = to_number(value); });
  line.parse();

  const AnyModel model = flags.load();
  Output output = flags.open_output();
  options.read = flags.read;
  bool has_ids = false;
  const auto write_line = [&](const std::string& cells, const std::string& id) {
    output.write(cells + (has_ids ? "," + id : "") + "\n");
    output.flush();
  };
  // A bar for each block of windows would say nothing.
  flags.run.on_progress = nullptr;
  options.on_begin = [&](bool ids, bool /*has_times*/) {
    has_ids = ids;
    write_line("start,end,label,confidence", "id");
  };
  const auto write_event = [&](const Event& event) {
    write_line(fmt::format("{},{},{},{:.4f}", csv_cell(event.start), csv_cell(event.end),
                           csv_cell(event.label), event.confidence),
               csv_cell(event.recording));
  };
  model.scan(flags.make_engine(), std::filesystem::path(flags.data), write_event, options);
  output.commit();
}

}  // namespace shapejit::cli
