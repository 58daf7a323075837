#include <bit>
#include <memory>

#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/fail.hpp"
#include "cli/flags.hpp"
#include "cli/output.hpp"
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

int run_transform(const ModelArguments& arguments) {
  const AnyModel model = arguments.load();
  const std::size_t columns = model.feature_count();
  const bool is_npy = has_extension(arguments.output, ".npy");
  Output output = arguments.open_output();
  if (is_npy && !output.can_overwrite()) {
    fail("cannot write {}: .npy needs a regular file, because its header holds the number of rows",
         arguments.output);
  }
  std::string line;
  for (const std::string& name : model.feature_names(true))
    line += (line.empty() ? "" : ",") + name;
  output.write(is_npy ? npy_header(0, columns) : line + '\n');

  std::size_t rows = 0;
  const auto transform_block = [&](const Engine& engine, SeriesBatch series) {
    const Matrix features = model.transform(engine, series);
    for (std::size_t i = 0; i < series.size(); ++i, ++rows) {
      const auto row = features.row(i);
      if (is_npy) {
        output.write({reinterpret_cast<const char*>(row.data()), row.size_bytes()});
        continue;
      }
      line.clear();
      append_numbers(line, row);
      output.write(line += '\n');
    }
    output.flush();
  };
  for_each_block(arguments, model, columns, transform_block);
  if (is_npy) output.overwrite_start(npy_header(rows, columns));
  output.commit();
  return exit_success;
}

}  // namespace

Command transform_command() {
  const auto arguments = std::make_shared<ModelArguments>();
  Command command{.name = "transform",
                  .summary = "Write a model's features for each series of a file of any size",
                  .examples = {"shapejit transform model.sjm test.ts -o features.npy",
                               "shapejit transform model.sjm test.ts | gzip > features.csv.gz"},
                  .run = [arguments] { return run_transform(*arguments); }};
  command.positional("MODEL", "A model file", arguments->model);
  command.positional("DATA", "Series with or without labels; - is standard input", arguments->data);
  command.option("-o,--output", "FILE", "A .npy file, or else CSV (default: standard output)",
                 store(arguments->output));
  add_read_flags(command, arguments->read);
  add_engine_flags(command, arguments->engine);
  return command;
}

}  // namespace shapejit::cli
