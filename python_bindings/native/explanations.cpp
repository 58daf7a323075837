// The inside of a model: its members, shapelets and weights.
#include "arrays.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

py::list describe_members(const AnyModel& model) {
  py::list all;
  for (const MemberInfo& member : model.members()) {
    all.append(py::make_tuple(member.name, member.share, member.features,
                              member.linear != nullptr ? member.linear->alpha : 0,
                              member.shapelets));
  }
  return all;
}

py::tuple describe_shapelet(const AnyModel& model, std::size_t index) {
  const Shapelet shapelet = model.shapelet(index);
  py::object origin = py::none();
  if (const auto& from = shapelet.origin) {
    origin = py::make_tuple(from->series, static_cast<py::ssize_t>(from->start - shapelet.padding),
                            from->class_index);
  }
  return py::make_tuple(to_array(shapelet.values), shapelet.channels, shapelet.dilation,
                        shapelet.threshold, shapelet.normalized, origin,
                        to_string(model.view_of(index)), shapelet.padding, shapelet.stride,
                        shapelet.smoothing, model.layout_of(index).bands,
                        model.layout_of(index).step);
}

py::tuple explain(const AnyModel& model, const Run& run, SeriesView series,
                  std::optional<std::size_t> top, std::optional<std::size_t> output) {
  Explanation whole =
      run([&](const Engine& engine) { return model.explain(engine, series, output); });
  if (top) whole.contributions.resize(std::min(*top, whole.contributions.size()));
  py::list parts;
  for (const Contribution& c : whole.contributions) {
    py::dict by_feature;
    for (std::size_t s = 0; const Statistic* statistic : model.statistics(c.shapelet))
      by_feature[to_text(statistic->name)] = c.feature_scores.at(s++);
    parts.append(py::make_tuple(
        c.shapelet, c.score, c.distance, c.position, c.count, by_feature,
        std::array{"presence", "absence", "position"}.at(static_cast<std::size_t>(c.cause))));
  }
  return py::make_tuple(whole.class_index, whole.score, whole.baseline, parts);
}

py::list saliency(const AnyModel& model, const Run& run, SeriesBatch series,
                  std::optional<std::size_t> output) {
  py::list all;
  for (Saliency& map :
       run([&](const Engine& engine) { return model.saliency(engine, series, output); }))
    all.append(py::make_tuple(to_array(std::move(map.points)), map.rest, map.class_index));
  return all;
}

py::dict statistics_of(const AnyModel& model, std::size_t shapelet,
                       const InputArray<double>& profile) {
  py::dict values;
  for (const Statistic* statistic : model.statistics(shapelet))
    values[to_text(statistic->title)] =
        statistic->of(values_of(profile), model.shapelet(shapelet).threshold);
  return values;
}

}  // namespace

void bind_explanations(ModelClass& model) {
  model.def("members", &describe_members)
      .def("held_out_accuracy", &AnyModel::held_out_accuracy)
      .def("shapelet", &describe_shapelet)
      .def("explain", &explain)
      .def("saliency", &saliency)
      .def("statistics_of", &statistics_of)
      .def("channel_importance", giving_array(&AnyModel::channel_importance))
      .def("distance_profile", giving_array(&AnyModel::distance_profile))
      .def("seen_by", giving_array(&AnyModel::seen_by))
      .def("importance", [](const AnyModel& m) { return to_array(m.importance()); })
      .def("presence", [](const AnyModel& m, std::optional<std::size_t> output) {
        return to_array(m.presence(output));
      });
}

}  // namespace shapejit::python
