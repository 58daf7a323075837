// What a fitted model is, how it is applied, and how it is saved.
#include "arrays.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

template <class T>
py::array features_as(const AnyModel& model, const Run& run, SeriesBatch series) {
  py::array_t<T> features({series.size(), model.feature_count()});
  const std::span values(features.mutable_data(), features.size());
  run([&](const Engine& engine) { model.transform(engine, series, values); });
  return features;
}

/// With more metadata, and more options of reading.
AnyModel noting(const AnyModel& model, TextMap metadata, TextMap reading) {
  Schema schema = model.schema();
  metadata.insert(model.metadata().begin(), model.metadata().end());
  reading.merge(schema.reading);
  schema.reading = std::move(reading);
  return model.with_metadata(std::move(metadata)).remembering(std::move(schema));
}

}  // namespace

void bind_model(py::module_& module, ModelClass& model) {
  model.def_property_readonly("kind", &AnyModel::kind)
      .def_property_readonly("method", &AnyModel::method)
      .def_property_readonly("options", &AnyModel::options)
      .def_property_readonly("arithmetic", &AnyModel::arithmetic)
      .def_property_readonly("channels", &AnyModel::channels)
      .def_property_readonly("n_outputs", &AnyModel::output_count)
      .def_property_readonly("n_features", &AnyModel::feature_count)
      .def_property_readonly("n_shapelets", &AnyModel::shapelet_count)
      .def_property_readonly("kernel_ids", &AnyModel::kernel_ids)
      .def_property_readonly("length", [](const AnyModel& m) { return m.schema().length(); })
      .def_property_readonly("schema", [](const AnyModel& m) { return to_tuple(m.schema()); })
      .def_property_readonly("metadata", [](const AnyModel& m) { return to_dict(m.metadata()); })
      .def_property_readonly("class_names",
                             [](const AnyModel& m) { return to_texts(m.class_names()); })
      .def_property_readonly("feature_names", [](const AnyModel& m) { return m.feature_names(); })
      .def("without_head", &AnyModel::without_head)
      .def("noting", &noting)
      .def("classes", giving_array(&AnyModel::predict_classes))
      .def("probabilities", giving_array(&AnyModel::predict_proba))
      .def("scores", giving_array(&AnyModel::decision_function));
  model.def("transform", [](const AnyModel& m, const Run& run, SeriesBatch series) {
    return (m.arithmetic() == "float64" ? features_as<double> : features_as<float>)(m, run, series);
  });

  const py::call_guard<py::gil_scoped_release> without_gil;
  model.def("serialize", [](const AnyModel& m) {
    std::string all;
    m.serialize([&](std::string_view bytes) { all += bytes; });
    return py::bytes(all);
  });
  model.def("save", &AnyModel::save, without_gil);
  module.def("deserialize", &AnyModel::deserialize, without_gil);
  module.def("load", &AnyModel::load, without_gil);
}

}  // namespace shapejit::python
