// Data sets, read from files or generated.
#include "arrays.hpp"
#include "base/labels.hpp"
#include "model/metrics.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::python {
namespace {

/// Calls `make` without the GIL, and hands its data set over without copying the values.
template <class Make>
py::tuple dataset_from(const Make& make) {
  Dataset data;
  Labels labels;
  {
    const py::gil_scoped_release released;
    data = make();
    if (data.targets.empty()) labels = Labels::from_text(data.labels);
  }
  return py::make_tuple(to_array(std::move(data.values)), data.channels,
                        to_array(std::move(data.lengths)), to_texts(labels.names),
                        to_array(std::move(labels.classes)), to_array(std::move(data.targets)));
}

py::tuple read_file(const std::filesystem::path& path, bool interpolate, std::string label_column,
                    std::vector<std::string> ignore_columns, std::optional<bool> header,
                    std::optional<bool> decimal_comma) {
  ReadOptions options{.label_column = std::move(label_column),
                      .ignore_columns = std::move(ignore_columns)};
  if (interpolate) options.missing = ReadOptions::Missing::interpolate;
  if (header) options.header = *header ? ReadOptions::Header::present : ReadOptions::Header::absent;
  if (decimal_comma) {
    options.decimal = *decimal_comma ? ReadOptions::Decimal::comma : ReadOptions::Decimal::point;
  }
  return dataset_from([&] { return read_dataset(path, options); });
}

}  // namespace

void bind_data(py::module_& module) {
  module.def("read_dataset", &read_file);
  module.def("generate_cbf",
             [](std::size_t count, std::size_t length, std::size_t channels, std::uint64_t seed) {
               return dataset_from([&] { return generate_cbf(count, length, channels, seed); });
             });
  module.def("classes_among",
             [](const std::vector<std::string>& names, const std::vector<std::string>& labels) {
               return model::classes_among(names, labels);
             });
  module.def("are_targets", [](const InputArray<double>& labels) {
    return judge_labels(copy_of(labels)) == LabelUse::targets;
  });
  module.def("count_classes", [](const std::vector<std::string>& labels) {
    return Labels::from_text(labels).names.size();
  });
}

}  // namespace shapejit::python
