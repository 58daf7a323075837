// What a fitted model is, how it is applied, and how it is saved.
#include "arrays.hpp"
#include "options/options.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

using model::Pipeline;

/// Binds a function of an engine and series as a method that takes a run and series.
template <class Apply>
void def_applied(ModelClass& model, const char* name, Apply apply) {
  model.def(name, [apply](const StoredModel& stored, const Run& run, py::handle series) {
    const auto views = view_all(series);
    return to_array(run(
        [&](const Engine& engine) { return std::invoke(apply, stored.pipeline, engine, views); }));
  });
}

template <class T>
py::array features_as(const Pipeline& pipeline, const Run& run, SeriesBatch series) {
  py::array_t<T> features({series.size(), pipeline.feature_count()});
  const detail::FeatureRows rows{features.mutable_data(), pipeline.feature_count()};
  run([&](const Engine& engine) { pipeline.transform(engine, series, rows); });
  return features;
}

bool has_float64_features(const StoredModel& stored) {
  return stored.pipeline.first().arithmetic() == "float64";
}

void bind_description(ModelClass& model) {
  const auto property = [&](const char* name, auto get) {
    model.def_property_readonly(name,
                                [get](const StoredModel& stored) { return get(stored.pipeline); });
  };
  property("kind", [](const Pipeline& p) { return p.kind(); });
  property("method", [](const Pipeline& p) { return name_of(p.method()); });
  property("class_names", [](const Pipeline& p) { return to_texts(p.class_names()); });
  property("channels", [](const Pipeline& p) { return p.first().channels(); });
  property("n_shapelets", [](const Pipeline& p) { return p.shapelet_count(); });
  property("n_statistics", [](const Pipeline& p) { return p.first().statistics().size(); });
  property("feature_names", [](const Pipeline& p) { return p.feature_names(false); });
  property("kernel_ids", [](const Pipeline& p) { return p.kernel_ids(); });
  model.def_property_readonly("has_float64_features", &has_float64_features);
  model.def_property_readonly("options", [](const StoredModel& stored) {
    return stored.options ? to_json(Recipe{stored.pipeline.method(), *stored.options}).dump()
                          : "{}";
  });
  model.def_property_readonly("metadata", [](const StoredModel& stored) {
    py::dict all;
    for (const auto& [key, value] : stored.metadata) all[to_text(key)] = to_text(value);
    return all;
  });
  model.def("transform_alone", [](const StoredModel& stored) {
    const Pipeline& whole = stored.pipeline;
    return StoredModel{{whole.method(), {{whole.members()[0].features}}}, stored.options};
  });
}

}  // namespace

void bind_model(py::module_& module, ModelClass& model) {
  bind_description(model);
  model.def("transform", [](const StoredModel& stored, const Run& run, py::handle series) {
    return (has_float64_features(stored)
                ? features_as<double>
                : features_as<float>)(stored.pipeline, run, view_all(series));
  });
  def_applied(model, "classes", &Pipeline::classes);
  def_applied(model, "probabilities",
              [](const Pipeline& pipeline, const Engine& engine, SeriesBatch series) {
                return pipeline.probabilities(engine, series);
              });
  def_applied(model, "channel_importance", &Pipeline::channel_importance);
  def_applied(model, "scores", &Pipeline::scores);

  const py::call_guard<py::gil_scoped_release> without_gil;
  model.def("serialize", [](const StoredModel& stored) { return py::bytes(serialize(stored)); });
  model.def(
      "save",
      [](StoredModel stored, const std::filesystem::path& path,
         const std::map<std::string, std::string>& metadata) {
        for (const auto& [key, value] : metadata) stored.metadata[key] = value;
        save(stored, path);
      },
      without_gil);
  module.def("deserialize", &model_file::deserialize, without_gil);
  module.def(
      "load", [](const std::filesystem::path& path) { return model_file::load(path); },
      without_gil);
}

}  // namespace shapejit::python
