// Data sets, read from files or generated.
#include <fmt/format.h>

#include "arrays.hpp"
#include "base/labels.hpp"
#include "model/metrics.hpp"
#include "options.hpp"
#include "run.hpp"
#include "shapejit/dataset.hpp"

namespace shapejit::python {
namespace {

std::string channel_key(std::size_t channel) {
  return fmt::format("channel{:06}", channel);
}

/// Hands the data set over without copying its values.
py::tuple to_fields(Dataset data) {
  Labels labels = data.targets.empty() ? Labels::from_text(data.labels) : Labels();
  py::dict reading;
  for (const auto& [name, text] : data.schema->reading) reading[to_text(name)] = to_text(text);
  const auto& names = data.schema->channel_names;
  for (std::size_t c = 0; c < names.size(); ++c)
    reading[to_text(channel_key(c))] = to_text(names[c]);
  return py::make_tuple(to_array(std::move(data.values)), data.channels,
                        to_array(std::move(data.lengths)), to_texts(labels.names),
                        to_array(std::move(labels.classes)), to_array(std::move(data.targets)),
                        to_texts(data.groups.empty() ? data.recordings : data.groups), reading);
}

py::tuple read_file(const Run& run, const std::filesystem::path& path,
                    const ReadSettings& settings) {
  return to_fields(run([&](const Engine& engine) {
    return read_dataset(path, read_options_of(settings, engine.run_options()));
  }));
}

}  // namespace

void bind_data(py::module_& module) {
  module.def("read_dataset", &read_file);
  module.def("generate_cbf",
             [](std::size_t count, std::size_t length, std::size_t channels, std::uint64_t seed) {
               return to_fields(generate_cbf(count, length, channels, seed));
             });
  module.def("without_gaps",
             [](py::handle array) { return to_array(without_gaps(view_one(array))); });
  module.def("has_time_in_channels", &has_time_in_channels);
  module.def("channel_key", &channel_key);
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
