// Putting a model to work: deciding, updating, pruning, exporting and scanning.
#include "arrays.hpp"
#include "run.hpp"

namespace shapejit::python {
namespace {

/// Whether the rows have ids, and the events.

py::tuple scan(const AnyModel& model, const Run& run, py::handle given,
               const ReadSettings& settings, const std::string& min_duration,
               std::optional<double> share) {
  std::vector<Event> events;
  const bool is_series = py::isinstance<py::array>(given);
  ArraySeries series;
  if (is_series) series.add(given, 2);
  const Source source = is_series ? Source() : source_of(given);
  bool has_ids = false;
  bool has_times = false;
  const auto begin = [&](bool ids, bool times) {
    std::tie(has_ids, has_times) = std::pair(ids, times);
  };
  run([&](const Engine& engine) {
    const auto add = [&](const Event& event) { events.push_back(event); };
    const ScanOptions options{read_options_of(settings, engine.run_options()), min_duration, share,
                              begin};
    is_series ? model.scan(engine, series.views()[0], add, options)
              : model.scan(engine, source, add, options);
  });
  py::list rows;
  for (const Event& event : events) {
    const auto moment = [&](const std::string& time, std::size_t row) {
      return has_times ? py::object(to_text(time)) : py::int_(row);
    };
    rows.append(py::make_tuple(moment(event.start, event.first_row),
                               moment(event.end, event.last_row), event.class_index,
                               to_text(event.label), event.confidence, to_text(event.recording)));
  }
  return py::make_tuple(has_ids, rows);
}

}  // namespace

void bind_deploying(ModelClass& model) {
  model.def("scan", &scan);
  model.def_property_readonly("is_updatable", &AnyModel::is_updatable)
      .def_property_readonly("unknown_label", &AnyModel::unknown_label)
      .def_property_readonly("cost_metric", &AnyModel::cost_metric)
      .def_property_readonly(
          "costs",
          [](const AnyModel& m) { return std::vector(m.costs().begin(), m.costs().end()); })
      .def("with_costs", &AnyModel::with_costs)
      .def("typicalities", giving_array(&AnyModel::score_samples));
  model.def("classes_unless_rejected",
            [](const AnyModel& m, const Run& run, SeriesBatch series, double share) {
              return to_array(run(
                  [&](const Engine& engine) { return m.decide(engine, series, {share}).classes; }));
            });
  model.def("update",
            [](const AnyModel& old, const Run& run, SeriesBatch series, const Answers& answers) {
              return run([&](const Engine& engine) { return old.update(engine, series, answers); });
            });
  using Count = std::optional<std::uint64_t>;
  model.def("prune", [](const AnyModel& full, const Run& run, SeriesBatch series,
                        const Answers& answers, Count shapelets, Count flash, Count ram) {
    return run([&](const Engine& engine) {
      return full.prune(engine, series, answers, Budget{shapelets, flash, ram});
    });
  });
  model.def(
      "export",
      [](const AnyModel& own, const std::filesystem::path& path, bool with_main,
         std::optional<double> share, std::size_t window, std::size_t step,
         const std::string& min_duration) {
        own.export_c(path, ExportOptions{with_main, share, window, step, min_duration});
      },
      py::call_guard<py::gil_scoped_release>());
  model.def("footprint", [](const AnyModel& own) {
    const auto [flash, ram] = own.footprint();
    return std::pair(flash, ram);
  });
}

}  // namespace shapejit::python
