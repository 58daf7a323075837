#include <algorithm>
#include <bit>
#include <memory>

#include "base/fail.hpp"
#include "cli/commands.hpp"
#include "cli/csv.hpp"
#include "cli/flags.hpp"
#include "cli/models.hpp"
#include "cli/output.hpp"
#include "cli/streaming.hpp"

namespace shapejit::cli {
namespace {

struct TransformArguments {
  std::string model;
  std::string data;
  std::string output = "-";
  ReadOptions read;
  EngineSettings engine;
};

/// Version 1.0 of NumPy's format. Its size is fixed, so the row count can be filled in at the end.
std::string npy_header(std::size_t rows, std::size_t columns) {
  using namespace std::string_view_literals;
  constexpr std::string_view magic_version_and_size = "\x93NUMPY\x01\x00\x76\x00"sv;
  const std::string description =
      fmt::format("{{'descr': '{}f8', 'fortran_order': False, 'shape': ({}, {}), }}",
                  std::endian::native == std::endian::little ? '<' : '>', rows, columns);
  return std::string(magic_version_and_size) + fmt::format("{:<117}\n", description);
}

void write_feature_names(Output& output, const Model& model) {
  const auto* ensemble = std::get_if<EnsembleClassifier>(&model);
  const std::vector<ShapeletTransform> transforms = transforms_of(model);
  const char* separator = "";
  for (std::size_t member = 0; member < transforms.size(); ++member) {
    const std::string view =
        ensemble == nullptr ? "" : fmt::format("{}_", to_string(ensemble->members()[member].view));
    for (std::size_t i = 0; i < transforms[member].shapelets().size(); ++i) {
      output.write(
          fmt::format("{0}{1}shapelet{2}_distance,{1}shapelet{2}_position,{1}shapelet{2}_count",
                      std::exchange(separator, ","), view, i));
    }
  }
  output.write("\n");
}

/// One matrix, or one for each member of an ensemble.
std::vector<Matrix> features_of(const Model& model, const Engine& engine, SeriesBatch series) {
  std::vector<Matrix> features;
  const auto* ensemble = std::get_if<EnsembleClassifier>(&model);
  for (const ShapeletTransform& transform : transforms_of(model)) {
    std::vector<Matrix> seen;
    std::vector<SeriesView> views;
    for (std::size_t i = 0; ensemble != nullptr && i < series.size(); ++i) {
      seen.push_back(ensemble->view_of(features.size(), series[i]));
    }
    views.reserve(seen.size());
    for (const Matrix& view : seen)
      views.emplace_back(view.values().data(), view.rows(), view.columns());
    features.push_back(transform.transform(engine, ensemble != nullptr ? views : series));
  }
  return features;
}

int run_transform(const TransformArguments& arguments) {
  const SavedModel saved = load_model(arguments.model);
  const std::size_t columns =
      ShapeletTransform::features_per_shapelet * shapelet_count(saved.model);
  const bool is_npy = has_extension(arguments.output, ".npy");
  Output output(arguments.output, {arguments.model, arguments.data});
  if (is_npy && !output.can_overwrite()) {
    fail("cannot write {}: .npy needs a regular file, because its header holds the number of rows",
         arguments.output);
  }
  is_npy ? output.write(npy_header(0, columns)) : write_feature_names(output, saved.model);

  std::size_t rows = 0;
  std::string line;
  const auto transform_block = [&](const Engine& engine, SeriesBatch series) {
    const std::vector<Matrix> parts = features_of(saved.model, engine, series);
    for (std::size_t i = 0; i < series.size(); ++i, ++rows) {
      line.clear();
      for (const Matrix& part : parts) {
        const auto row = part.row(i);
        if (is_npy) {
          output.write({reinterpret_cast<const char*>(row.data()), row.size_bytes()});
          continue;
        }
        if (!line.empty() && !row.empty()) line += ',';
        append_numbers(line, row);
      }
      if (!is_npy) output.write(line += '\n');
    }
  };
  for_each_block(arguments.engine.make_engine(), saved, arguments.data, arguments.read, columns,
                 transform_block);
  if (is_npy) output.overwrite_start(npy_header(rows, columns));
  output.commit();
  return exit_success;
}

}  // namespace

Command transform_command() {
  const auto arguments = std::make_shared<TransformArguments>();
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
