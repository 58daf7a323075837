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

py::tuple read_source(const Run& run, py::handle given, const ReadSettings& settings) {
  const Source source = source_of(given);
  return to_fields(run([&](const Engine& engine) {
    return read_dataset(source, read_options_of(settings, engine.run_options()));
  }));
}

/// In place, so that the caller keeps it alive.
std::span<const double> doubles_of(py::handle array) {
  if (!InputArray<double>::check_(array)) throw py::type_error("expected C-ordered float64");
  return values_of(py::reinterpret_borrow<InputArray<double>>(array));
}

Frame frame_of(py::handle given) {
  using Texts = std::vector<std::string>;
  Frame frame;
  for (const py::handle column : given) {
    auto [name, type, numbers, texts] =
        column.cast<std::tuple<std::string, int, py::object, Texts>>();
    frame.push_back({name, static_cast<Column::Type>(type), doubles_of(numbers), std::move(texts)});
  }
  return frame;
}

}  // namespace

Source source_of(py::handle given) {
  using Texts = std::vector<std::string>;
  if (py::isinstance<py::list>(given)) return frame_of(given);
  if (!py::isinstance<py::tuple>(given)) return given.cast<std::filesystem::path>();
  const auto [values, labels, groups, columns] =
      given.cast<std::tuple<py::array, Texts, Texts, py::list>>();
  return Array{.values = doubles_of(values),
               .shape = {values.shape(), values.shape() + values.ndim()},
               .labels = labels,
               .groups = groups,
               .columns = frame_of(columns)};
}

ReadOptions read_options_of(const ReadSettings& settings, const RunOptions& run) {
  ReadOptions options{.memory_limit = run.memory_limit, .on_warning = run.on_warning};
  for (const auto& [name, text] : settings) {
    if (name == "source_name") options.source_name = text;
    set_read_option(options, name, text);
  }
  return options;
}

void bind_data(py::module_& module) {
  module.def("read_dataset", &read_source);
  module.def("seconds_of", [](const std::vector<std::string>& times) { return seconds_of(times); });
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
