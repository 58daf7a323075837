#include <fmt/ranges.h>

#include <bit>

#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/fail.hpp"
#include "cli/streaming.hpp"

namespace shapejit::cli {
namespace {

/// Version 1.0 of NumPy's format. Its size is fixed, so the row count can be filled in at the end.
std::string npy_header(std::size_t rows, std::size_t columns) {
  using namespace std::string_view_literals;
  constexpr std::string_view magic_version_and_size = "\x93NUMPY\x01\x00\x76\x00"sv;
  const std::string description =
      fmt::format("{{'descr': '{}f8', 'fortran_order': False, 'shape': ({}, {}), }}",
                  std::endian::native == std::endian::little ? '<' : '>', rows, columns);
  return std::string(magic_version_and_size) + fmt::format("{:<117}\n", description);
}

}  // namespace

void transform_command(CommandLine& line) {
  line.examples = {"shapejit transform model.sjm test.ts -o features.npy",
                   "shapejit transform model.sjm test.ts | gzip > features.csv.gz"};
  ModelFlags flags(line, "A .npy file, or else CSV (default: standard output)");
  line.parse();

  const AnyModel model = flags.load();
  const std::size_t columns = model.feature_count();
  const bool is_npy = has_extension(flags.output, ".npy");
  Output output = flags.open_output();
  if (is_npy && !output.can_overwrite()) {
    fail("cannot write {}: .npy needs a regular file, because its header holds the number of rows",
         flags.output);
  }
  std::string text = fmt::format("{}\n", fmt::join(model.feature_names(true), ","));
  output.write(is_npy ? npy_header(0, columns) : text);

  std::size_t rows = 0;
  const auto transform_block = [&](const Engine& engine, SeriesBatch series) {
    const Matrix features = model.transform(engine, series);
    for (std::size_t i = 0; i < series.size(); ++i, ++rows) {
      const auto row = features.row(i);
      if (is_npy) {
        output.write({reinterpret_cast<const char*>(row.data()), row.size_bytes()});
        continue;
      }
      text.clear();
      append_numbers(text, row);
      output.write(text += '\n');
    }
    output.flush();
  };
  for_each_block(flags, model, columns, transform_block);
  if (is_npy) output.overwrite_start(npy_header(rows, columns));
  output.commit();
}

}  // namespace shapejit::cli
