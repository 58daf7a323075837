// Making models: by fitting, and from the parts of a model that was fitted elsewhere.
#include "arrays.hpp"
#include "model/fit.hpp"
#include "model/fronts.hpp"
#include "options.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

model::Answers make_answers(bool has_head, const InputArray<std::uint32_t>& classes,
                            std::vector<std::string> names, bool are_text,
                            std::vector<double> weights, const InputArray<double>& targets) {
  using enum model::Task;
  const model::Task task = names.empty() ? regress : classify;
  return {has_head ? task : transform,
          {std::move(names), copy_of(classes)},
          std::move(weights),
          copy_of(targets),
          are_text,
          targets.ndim() == 2 ? static_cast<std::size_t>(targets.shape(1)) : 1};
}

StoredModel fit(const Run& run, py::handle series, const model::Answers& answers,
                std::string_view method, std::string_view options) {
  const Recipe recipe = recipe_of(method, options);
  const auto views = view_all(series);
  return run([&](const Engine& engine) {
    return StoredModel{model::fit(engine, views, answers, recipe), recipe.options};
  });
}

/// Each shapelet is (values, dilation, threshold, normalized), and uses every channel.
StoredModel make_transform(const py::list& shapelets, std::vector<double> flat_limits) {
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
  return {model::pipeline_of(ShapeletTransform(std::move(parts)))};
}

/// A classifier, or a regressor where there are no class names.
StoredModel make_predictor(const StoredModel& transform, const InputArray<double>& weights,
                           const InputArray<double>& intercepts, const InputArray<double>& means,
                           const InputArray<double>& scales, double alpha,
                           std::optional<std::vector<std::string>> class_names) {
  if (weights.ndim() != 2) throw py::value_error("the weights must be a matrix");
  LinearModel linear{Matrix(weights.shape(0), weights.shape(1)), copy_of(intercepts),
                     copy_of(means), copy_of(scales), alpha};
  std::ranges::copy(values_of(weights), linear.weights.values().begin());
  const model::Member member{transform.pipeline.members()[0].features, {{std::move(linear)}}};
  return {{Method::rdst, {member}, std::move(class_names)}};
}

}  // namespace

void bind_fitting(py::module_& module) {
  py::class_<model::Answers>(module, "Answers")
      .def(py::init(&make_answers))
      .def("weigh", [](model::Answers& answers, const InputArray<double>& weights) {
        answers.sample_weights = copy_of(weights);
      });
  module.def("fit", &fit);
  module.def("make_transform", &make_transform);
  module.def("make_predictor", &make_predictor);
}

}  // namespace shapejit::python
