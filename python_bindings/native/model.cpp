// What a fitted model is, how it is applied, and how it is saved.
#include <array>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "arrays.hpp"
#include "members.hpp"
#include "options.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

using Metadata = std::map<std::string, std::string>;

/// Binds `apply(model, engine, series)` as a method that takes a run and series.
template <class Apply>
void def_applied(ModelClass& model, const char* name, Apply apply) {
  model.def(name, [apply](const SavedModel& saved, const Run& run, py::handle series) {
    const auto views = view_all(series);
    return to_array(run([&](const Engine& engine) { return apply(saved, engine, views); }));
  });
}

template <class T>
py::array features_as(const ShapeletTransform& transform, const Run& run, SeriesBatch series) {
  py::array_t<T> features({series.size(), transform.feature_count()});
  const std::span<T> values(features.mutable_data(), features.size());
  run([&](const Engine& engine) { transform.transform(engine, series, values); });
  return features;
}

py::array features_of(const SavedModel& saved, const Run& run, py::handle series) {
  const ShapeletTransform& transform = transform_of(saved, 0);
  const auto views = view_all(series);
  return transform.parts().precision == Precision::float64
             ? features_as<double>(transform, run, views)
             : features_as<float>(transform, run, views);
}

void bind_description(ModelClass& model) {
  model.def_property_readonly("kind", [](const SavedModel& saved) {
    constexpr std::array names = {"transform", "classifier", "regressor", "ensemble"};
    static_assert(names.size() == std::variant_size_v<Model>);
    return names.at(saved.model.index());
  });
  model.def_property_readonly("options", [](const SavedModel& saved) {
    return saved.options ? py::object(to_dict(*saved.options)) : py::none();
  });
  model.def("metadata", [](const SavedModel& saved, const std::string& key) {
    const auto found = saved.metadata.find(key);
    return found != saved.metadata.end() ? py::object(to_text(found->second)) : py::none();
  });
  model.def_property_readonly("class_names", [](const SavedModel& saved) {
    return to_texts(classifier_of(saved, 0).class_names());
  });
  model.def_property_readonly(
      "channels", [](const SavedModel& saved) { return transform_of(saved, 0).channels(); });
  model.def("transform_alone", [](const SavedModel& saved) {
    return SavedModel{transform_of(saved, 0), saved.options};
  });
}

void bind_predictions(ModelClass& model) {
  model.def("transform", &features_of);
  def_applied(model, "predict_classes", [](const auto& saved, const auto& engine, auto& series) {
    return visit_classifier(saved, [&](const auto& kind) { return kind.predict(engine, series); });
  });
  def_applied(model, "predict_proba", [](const auto& saved, const auto& engine, auto& series) {
    return visit_classifier(saved,
                            [&](const auto& kind) { return kind.predict_proba(engine, series); });
  });
  def_applied(model, "decision_function", [](const auto& saved, const auto& engine, auto& series) {
    return std::get<Classifier>(saved.model).decision_function(engine, series);
  });
  def_applied(model, "predict_targets", [](const auto& saved, const auto& engine, auto& series) {
    return std::get<Regressor>(saved.model).predict(engine, series);
  });
}

SavedModel annotated(SavedModel saved, const Metadata& metadata) {
  for (const auto& [key, value] : metadata) saved.metadata[key] = value;
  return saved;
}

void bind_files(py::module_& module, ModelClass& model) {
  const py::call_guard<py::gil_scoped_release> without_gil;
  model.def("serialize", [](const SavedModel& saved) { return py::bytes(serialize_model(saved)); });
  model.def(
      "save",
      [](const SavedModel& saved, const std::filesystem::path& path, const Metadata& metadata) {
        save_model(annotated(saved, metadata), path);
      },
      without_gil);
  module.def("deserialize", &deserialize_model, without_gil);
  module.def("load", &load_model, without_gil);
}

}  // namespace

void bind_model(py::module_& module, ModelClass& model) {
  bind_description(model);
  bind_predictions(model);
  bind_files(module, model);
}

}  // namespace shapejit::python
