// Making models: by fitting, and from the parts of a model that was fitted elsewhere.
#include "arrays.hpp"
#include "run.hpp"
#include "shapejit/transform.hpp"

namespace shapejit::python {
namespace {

Answers make_answers(bool has_head, const InputArray<std::uint32_t>& classes,
                     std::vector<std::string> names, bool are_text, std::vector<double> weights,
                     const InputArray<double>& targets) {
  using enum Task;
  const Task task = names.empty() ? regress : classify;
  return {has_head ? task : transform,
          {std::move(names), copy_of(classes)},
          std::move(weights),
          copy_of(targets),
          are_text,
          targets.ndim() == 2 ? static_cast<std::size_t>(targets.shape(1)) : 1};
}

/// The name, type, default as JSON, and help of each option, by method.
py::dict option_tables() {
  constexpr std::array types{"count", "number", "flag", "numbers", "numbers", "choice"};
  py::dict all;
  for (const MethodInfo& method : methods()) {
    py::list rows;
    for (const Option& option : method.options) {
      const char* type = types.at(static_cast<std::size_t>(option.type));
      rows.append(py::make_tuple(option.name, option.word.empty() ? type : "count_or_word",
                                 option.usual, option.help));
    }
    all[to_text(method.name)] = rows;
  }
  return all;
}

/// Each shapelet is (values, dilation, threshold, normalized), and uses every channel.
AnyModel make_transform(const py::list& shapelets, std::vector<double> flat_limits) {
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
  return ShapeletTransform(std::move(parts));
}

/// A classifier, or a regressor where there are no class names.
AnyModel with_head(const AnyModel& transform, const InputArray<double>& weights,
                   const InputArray<double>& intercepts, const InputArray<double>& means,
                   const InputArray<double>& scales, double alpha,
                   std::vector<std::string> class_names) {
  if (weights.ndim() != 2) throw py::value_error("the weights must be a matrix");
  LinearModel linear{Matrix(weights.shape(0), weights.shape(1)), copy_of(intercepts),
                     copy_of(means), copy_of(scales), alpha};
  std::ranges::copy(values_of(weights), linear.weights.values().begin());
  return transform.with_head(std::move(linear), std::move(class_names));
}

}  // namespace

void bind_fitting(py::module_& module, ModelClass& model) {
  py::class_<Answers>(module, "Answers")
      .def(py::init(&make_answers))
      .def_readwrite("groups", &Answers::groups)
      .def_readwrite("costs", &Answers::costs)
      .def_readwrite("cost_metric", &Answers::cost_metric)
      .def_readwrite("updatable", &Answers::updatable)
      .def("weigh", [](Answers& answers, const InputArray<double>& weights) {
        answers.sample_weights = copy_of(weights);
      });
  py::class_<Recipe>(module, "Recipe")
      .def(py::init<std::string_view, std::string_view>())
      .def_property_readonly("kernel_ids", &Recipe::kernel_ids);
  module.def("option_tables", &option_tables);
  module.def(
      "fit", [](const Run& run, SeriesBatch series, const Answers& answers, const Recipe& recipe) {
        return run(
            [&](const Engine& engine) { return AnyModel::fit(engine, series, answers, recipe); });
      });
  module.def("make_transform", &make_transform);
  model.def("with_head", &with_head);
}

}  // namespace shapejit::python
