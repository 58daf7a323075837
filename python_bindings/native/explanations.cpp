// The inside of a model: its members, shapelets and weights.
#include <algorithm>
#include <cstddef>
#include <optional>

#include "arrays.hpp"
#include "members.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

py::list describe_members(const SavedModel& saved) {
  const auto* ensemble = std::get_if<EnsembleClassifier>(&saved.model);
  py::list members;
  for (std::size_t i = 0; i < member_count(saved); ++i) {
    const TransformParts& parts = transform_of(saved, i).parts();
    members.append(
        py::make_tuple(to_string(ensemble != nullptr ? ensemble->members()[i].view : View::raw),
                       ensemble != nullptr ? ensemble->members()[i].weight : 1.0,
                       parts.shapelets.size(), parts.min_length));
  }
  return members;
}

py::tuple describe_shapelet(const SavedModel& saved, std::size_t member, std::size_t index) {
  const Shapelet& shapelet = transform_of(saved, member).parts().shapelets.at(index);
  py::object origin = py::none();
  if (const auto& from = shapelet.origin) {
    origin = py::make_tuple(from->series, from->start, from->class_index);
  }
  return py::make_tuple(to_array(shapelet.values), shapelet.channels, shapelet.dilation,
                        shapelet.threshold, shapelet.normalized, origin);
}

py::array importance_of(const SavedModel& saved, std::size_t member) {
  if (std::holds_alternative<Regressor>(saved.model)) return to_array(linear_of(saved, 0).weights);
  return to_array(classifier_of(saved, member).importance());
}

py::array profile_of(const SavedModel& saved, const Run& run, std::size_t member,
                     std::size_t shapelet, py::handle series) {
  const ShapeletTransform& transform = transform_of(saved, member);
  const SeriesView view = view_one(series);
  return to_array(run(
      [&](const Engine& engine) { return transform.distance_profile(engine, shapelet, view); }));
}

py::object seen_by(const SavedModel& saved, std::size_t member, const py::object& series) {
  check_member(saved, member);
  const auto* ensemble = std::get_if<EnsembleClassifier>(&saved.model);
  if (ensemble == nullptr) return series;
  return to_array(ensemble->view_of(member, view_one(series)));
}

py::tuple explain(const SavedModel& saved, const Run& run, py::handle series,
                  std::optional<std::size_t> top) {
  const SeriesView view = view_one(series);
  Explanation explanation = run([&](const Engine& engine) {
    if (const auto* regressor = std::get_if<Regressor>(&saved.model)) {
      return regressor->explain(engine, view);
    }
    return visit_classifier(saved, [&](const auto& kind) { return kind.explain(engine, view); });
  });
  if (top) explanation.contributions.resize(std::min(*top, explanation.contributions.size()));
  py::list contributions;
  for (const Contribution& c : explanation.contributions) {
    contributions.append(
        py::make_tuple(c.view, c.shapelet, c.score, c.distance, c.position, c.count));
  }
  return py::make_tuple(explanation.class_index, explanation.score, explanation.baseline,
                        contributions);
}

}  // namespace

void bind_explanations(ModelClass& model) {
  model.def("members", &describe_members);
  model.def("shapelet", &describe_shapelet);
  model.def("importance", &importance_of);
  model.def("alpha", [](const SavedModel& saved) { return linear_of(saved, 0).alpha; });
  model.def("distance_profile", &profile_of);
  model.def("seen_by", &seen_by);
  model.def("explain", &explain);
}

}  // namespace shapejit::python
