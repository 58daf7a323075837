// Making models: by fitting, and from the parts of a model that was fitted elsewhere.
#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "arrays.hpp"
#include "members.hpp"
#include "options.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

SavedModel fit_transform(const Run& run, py::handle series,
                         const InputArray<std::uint32_t>& classes, const py::dict& fields) {
  const TransformOptions options = options_from(fields);
  const auto views = view_all(series);
  const auto indices = values_of(classes);
  return run([&](const Engine& engine) {
    return SavedModel{ShapeletTransform::fit(engine, views, indices, options), options};
  });
}

template <class Kind>
SavedModel fit_labelled(const Run& run, py::handle series, const InputArray<std::uint32_t>& classes,
                        std::vector<std::string> names, std::vector<double> weights,
                        const py::dict& fields) {
  const ClassifierOptions options{options_from(fields), std::move(weights)};
  const Labels labels{std::move(names), copy_of(classes)};
  const auto views = view_all(series);
  return run([&](const Engine& engine) {
    return SavedModel{Kind::fit(engine, views, labels, options), options.transform};
  });
}

SavedModel fit_regressor(const Run& run, py::handle series, const InputArray<double>& targets,
                         const py::dict& fields) {
  const TransformOptions options = options_from(fields);
  const auto views = view_all(series);
  const auto values = values_of(targets);
  return run([&](const Engine& engine) {
    return SavedModel{Regressor::fit(engine, views, values, options), options};
  });
}

/// Each shapelet is (values, dilation, threshold, normalized), and uses every channel.
SavedModel make_transform(const py::list& shapelets, std::vector<double> flat_limits) {
  TransformParts parts{.flat_limits = std::move(flat_limits)};
  for (const py::handle item : shapelets) {
    const auto fields = item.cast<py::tuple>();
    Shapelet shapelet{.values = copy_of(fields[0].cast<InputArray<double>>()),
                      .dilation = fields[1].cast<std::size_t>(),
                      .threshold = fields[2].cast<double>(),
                      .normalized = fields[3].cast<bool>()};
    for (std::uint32_t c = 0; c < parts.flat_limits.size(); ++c) shapelet.channels.push_back(c);
    parts.min_length = std::max(parts.min_length, shapelet.span());
    parts.shapelets.push_back(std::move(shapelet));
  }
  return {ShapeletTransform(std::move(parts))};
}

/// A classifier, or a regressor where there are no class names.
SavedModel make_predictor(const SavedModel& transform, const InputArray<double>& weights,
                          const InputArray<double>& intercepts, const InputArray<double>& means,
                          const InputArray<double>& scales, double alpha,
                          std::vector<std::string> class_names) {
  if (weights.ndim() != 2) throw py::value_error("the weights must be a matrix");
  LinearModel linear{Matrix(weights.shape(0), weights.shape(1)), copy_of(intercepts),
                     copy_of(means), copy_of(scales), alpha};
  std::ranges::copy(values_of(weights), linear.weights.values().begin());
  if (class_names.empty()) return {Regressor({transform_of(transform, 0), std::move(linear)})};
  return {Classifier({transform_of(transform, 0), std::move(linear), std::move(class_names)})};
}

}  // namespace

void bind_fitting(py::module_& module) {
  module.def("fit_transform", &fit_transform);
  module.def("fit_classifier", &fit_labelled<Classifier>);
  module.def("fit_ensemble", &fit_labelled<EnsembleClassifier>);
  module.def("fit_regressor", &fit_regressor);
  module.def("make_transform", &make_transform);
  module.def("make_predictor", &make_predictor);
}

}  // namespace shapejit::python
