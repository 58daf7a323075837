// Data sets, read from files or generated.
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "shapejit/dataset.hpp"
#include "shapejit/labels.hpp"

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

}  // namespace

void bind_data(py::module_& module) {
  module.def("read_dataset", [](const std::filesystem::path& path, bool interpolate,
                                std::string label_column) {
    using Missing = ReadOptions::Missing;
    const ReadOptions options{.missing = interpolate ? Missing::interpolate : Missing::error,
                              .label_column = std::move(label_column)};
    return dataset_from([&] { return read_dataset(path, options); });
  });
  module.def("generate_cbf",
             [](std::size_t count, std::size_t length, std::size_t channels, std::uint64_t seed) {
               return dataset_from([&] { return generate_cbf(count, length, channels, seed); });
             });
  module.def("same_label", &same_label);
  module.def("count_classes", [](const std::vector<std::string>& labels) {
    return Labels::from_text(labels).names.size();
  });
}

}  // namespace shapejit::python
