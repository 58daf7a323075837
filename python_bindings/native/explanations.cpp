// The inside of a model: its members, shapelets and weights.
#include "arrays.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

py::list describe_members(const StoredModel& stored) {
  const auto members = stored.pipeline.members();
  py::list all;
  for (std::size_t m = 0; m < members.size(); ++m) {
    const auto& [features, head, weight] = members[m];
    all.append(py::make_tuple(to_string(features.blocks()[0].view.kind),
                              stored.pipeline.shares()[m], features.shapelet_count(),
                              head ? head->linear.alpha : 0));
  }
  return all;
}

py::tuple describe_shapelet(const StoredModel& stored, std::size_t number) {
  const auto [one, index] = stored.pipeline.locate(number);
  const Shapelet shapelet = one.block->shapelet(index);
  py::object origin = py::none();
  if (const auto& from = shapelet.origin) {
    origin = py::make_tuple(from->series, static_cast<py::ssize_t>(from->start - shapelet.padding),
                            from->class_index);
  }
  return py::make_tuple(to_array(shapelet.values), shapelet.channels, shapelet.dilation,
                        shapelet.threshold, shapelet.normalized, origin, to_string(one.view.kind),
                        shapelet.padding);
}

py::tuple explain(const StoredModel& stored, const Run& run, py::handle series,
                  std::optional<std::size_t> top, std::optional<std::size_t> output) {
  const SeriesView view = view_one(series);
  Explanation whole =
      run([&](const Engine& engine) { return stored.pipeline.explain(engine, view, output); });
  if (top) whole.contributions.resize(std::min(*top, whole.contributions.size()));
  py::list parts;
  const auto statistics = stored.pipeline.first().statistics();
  for (const Contribution& c : whole.contributions) {
    py::dict by_feature;
    for (std::size_t s = 0; s < statistics.size(); ++s)
      by_feature[to_text(statistics[s]->name)] = c.feature_scores.at(s);
    parts.append(py::make_tuple(
        c.view, c.shapelet, c.score, c.distance, c.position, c.count, by_feature,
        std::array{"presence", "absence", "position"}.at(static_cast<std::size_t>(c.cause))));
  }
  return py::make_tuple(whole.class_index, whole.score, whole.baseline, parts);
}

py::list saliency(const StoredModel& stored, const Run& run, py::handle series,
                  std::optional<std::size_t> output) {
  const auto views = view_all(series);
  py::list all;
  for (Saliency& map :
       run([&](const Engine& engine) { return stored.pipeline.saliency(engine, views, output); }))
    all.append(py::make_tuple(to_array(std::move(map.points)), map.rest, map.class_index));
  return all;
}

}  // namespace

void bind_explanations(ModelClass& model) {
  model.def("members", &describe_members);
  model.def("shapelet", &describe_shapelet);
  model.def("explain", &explain);
  model.def("saliency", &saliency);
  model.def("importance", [](const StoredModel& m) { return to_array(m.pipeline.importance()); });
  model.def("presence", [](const StoredModel& m, std::optional<std::size_t> class_index) {
    return to_array(m.pipeline.presence(class_index));
  });
  model.def("distance_profile", [](const StoredModel& m, const Run& run, std::size_t shapelet,
                                   py::handle series) {
    const SeriesView view = view_one(series);
    return to_array(
        run([&](const Engine& engine) { return m.pipeline.profile(engine, shapelet, view); }));
  });
  model.def("seen_by", [](const StoredModel& m, std::size_t shapelet, py::handle series) {
    return py::make_tuple(to_array(m.pipeline.seen_by(shapelet, view_one(series))),
                          m.pipeline.locate(shapelet).block.block->min_length());
  });
  model.def("statistics_of",
            [](const StoredModel& m, const InputArray<double>& profile, double threshold) {
              py::dict values;
              for (const auto* statistic : m.pipeline.first().statistics())
                values[to_text(statistic->title)] = statistic->of(values_of(profile), threshold);
              return values;
            });
}

}  // namespace shapejit::python
