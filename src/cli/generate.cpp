#include <algorithm>

#include <fmt/chrono.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/csv.hpp"
#include "cli/fail.hpp"
#include "cli/output.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::cli {
namespace {

/// A value takes at most nine bytes, as "-10.1234," does, and the line must be readable again.
constexpr std::size_t most_values_in_a_line = limits::max_line_bytes / 10;

struct GenerateArguments {
  std::string output = "-";
  std::uint64_t count = 300;
  std::uint64_t length = 128;
  std::uint64_t channels = 1;
  std::uint64_t seed = 0;
  bool is_log = false;
};

std::string cbf_ts_header(const GenerateArguments& arguments) {
  return fmt::format(
      "# The Cylinder-Bell-Funnel problem (Saito, 1994), generated with seed {}\n"
      "@problemName CBF\n@timeStamps false\n@missing false\n@univariate {}\n@dimensions {}\n"
      "@equalLength true\n@seriesLength {}\n@classLabel true bell cylinder funnel\n@data\n",
      arguments.seed, arguments.channels == 1, arguments.channels, arguments.length);
}

/// A row for each second.
void write_log(Output& output, const GenerateArguments& arguments) {
  std::string line = "time";
  for (std::size_t c = 1; c <= arguments.channels; ++c) line += fmt::format(",sensor{}", c);
  output.write(line + ",label\n");
  std::time_t time = 1'767'225'600;
  generate_cbf_log(arguments.count, arguments.length, arguments.channels, arguments.seed,
                   [&](const Dataset& cycle) {
                     for (std::size_t t = 0; t < arguments.length; ++t) {
                       line = fmt::format("{:%F %T}", fmt::gmtime(time++));
                       for (std::size_t c = 0; c < arguments.channels; ++c)
                         line += fmt::format(",{}", cycle.values[c * arguments.length + t]);
                       output.write(line + "," + cycle.labels[0] + "\n");
                     }
                   });
}

void write_series(Output& output, const GenerateArguments& arguments, bool is_table,
                  char separator) {
  if (!is_table) output.write(cbf_ts_header(arguments));
  const std::size_t block_size =
      std::max<std::size_t>(1, (1 << 16) / (arguments.length * arguments.channels));
  std::string line;
  for (std::size_t first = 0; first < arguments.count; first += block_size) {
    const Dataset block = generate_cbf(std::min(block_size, arguments.count - first),
                                       arguments.length, arguments.channels, arguments.seed, first);
    std::span<const double> values = block.values;
    for (const std::string& label : block.labels) {
      line = is_table ? label + separator : "";
      for (std::size_t channel = 0; channel < block.channels; ++channel) {
        append_numbers(line, values.first(arguments.length), separator);
        values = values.subspan(arguments.length);
        if (!is_table) line += ':';
      }
      output.write(line += is_table ? "\n" : label + '\n');
    }
    show_progress(
        {"generating", static_cast<double>(first) / static_cast<double>(arguments.count)});
  }
}

}  // namespace

void generate_command(CommandLine& line) {
  line.examples = {"shapejit generate -o train.ts --seed 1",
                   "shapejit generate -o test.ts --seed 2 --count 50000 --channels 3"};
  GenerateArguments given;
  line.option("-o,--output", "FILE", "A .tsv or .csv file, or else .ts (default: standard output)",
              store(given.output));
  line.option("-n,--count", "N", "The number of series (default: 300)",
              store_count(given.count, 1, INT64_MAX));
  line.option("--length", "N", "The points of each (default: 128)",
              store_count(given.length, 1, most_values_in_a_line));
  line.option("--channels", "N", "The channels of each (default: 1)",
              store_count(given.channels, 1, limits::max_channels));
  line.flag("--log", "Write a sensor log as CSV, in which the series follow each other",
            given.is_log);
  line.option("--seed", "N", "Use one for training and another for testing (default: 0)",
              store_count(given.seed));
  line.parse();

  const bool is_tsv = has_extension(given.output, ".tsv");
  const bool is_table = !given.is_log && (is_tsv || has_extension(given.output, ".csv"));
  const std::size_t size = given.length * given.channels;
  if (is_table && given.channels > 1) reject("a table holds one channel; name a .ts file");
  if (const auto most = is_table ? limits::max_columns - 1 : most_values_in_a_line; size > most) {
    reject("a series of {} values is over the limit of {}", size, most);
  }
  Output output(given.output);
  given.is_log ? write_log(output, given)
               : write_series(output, given, is_table, is_tsv ? '\t' : ',');
  output.commit();
}

}  // namespace shapejit::cli
