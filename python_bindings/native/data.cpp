// Data sets, read from files or generated.
#include "arrays.hpp"
#include "run.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::python {
namespace {

/// Hands the data set over without copying its values.
py::tuple to_fields(Dataset data) {
  Labels labels = data.targets.empty() ? Labels::from_text(data.labels) : Labels();
  return py::make_tuple(to_array(std::move(data.values)), data.channels,
                        to_array(std::move(data.lengths)), to_texts(labels.names),
                        to_array(std::move(labels.classes)), to_array(std::move(data.targets)),
                        to_texts(data.groups.empty() ? data.recordings : data.groups),
                        to_tuple(*data.schema));
}

py::tuple read_file(const Run& run, const std::filesystem::path& path,
                    const ReadSettings& settings) {
  return to_fields(run([&](const Engine& engine) {
    return read_dataset(path, read_options_of(settings, engine.run_options()));
  }));
}

}  // namespace

ReadOptions read_options_of(const ReadSettings& settings, const RunOptions& run) {
  ReadOptions options{.memory_limit = run.memory_limit, .on_warning = run.on_warning};
  for (const auto& [name, text] : settings) {
    if (name == "source_name") options.source_name = text;
    set_read_option(options, name, text);
  }
  return options;
}

void bind_data(py::module_& module) {
  module.def("read_dataset", &read_file);
  module.def("generate_cbf",
             [](std::size_t count, std::size_t length, std::size_t channels, std::uint64_t seed) {
               return to_fields(generate_cbf(count, length, channels, seed));
             });
  module.def("without_gaps", [](SeriesView series) { return to_array(without_gaps(series)); });
  module.def("has_time_in_channels", &has_time_in_channels);
  module.def("balanced_weights", [](const InputArray<std::uint32_t>& classes) {
    return balanced_weights(values_of(classes));
  });
  module.def("classes_among",
             [](const std::vector<std::string>& names, const std::vector<std::string>& labels) {
               return classes_among(names, labels);
             });
  module.def("are_targets",
             [](const InputArray<double>& labels) { return are_targets(copy_of(labels)); });
  module.def("count_classes", [](const std::vector<std::string>& labels) {
    return Labels::from_text(labels).names.size();
  });
}

}  // namespace shapejit::python
