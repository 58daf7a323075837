// Putting a model to work: pruning it, exporting it, and scanning recordings with it.
#include "arrays.hpp"
#include "c_export/c_export.hpp"
#include "options.hpp"
#include "prune/prune.hpp"
#include "run.hpp"
#include "scan/scan.hpp"

namespace shapejit::python {
namespace {

/// Whether the rows have ids, and the events.
py::tuple scan_recording(StoredModel stored, const Run& run, py::handle source,
                         const std::map<std::string, std::string>& metadata,
                         const ReadSettings& settings, const std::string& min_duration,
                         double share) {
  for (const auto& [key, value] : metadata) stored.metadata[key] = value;
  const scan::Recording recording = py::isinstance<py::array>(source)
                                        ? scan::Recording(view_one(source))
                                        : source.cast<std::filesystem::path>();
  std::vector<Event> events;
  scan::Columns columns;
  run([&](const Engine& engine) {
    scan::scan(
        engine, stored, recording,
        {read_options_of(settings, engine.run_options()), min_duration, share},
        [&](const Event& event) { events.push_back(event); },
        [&](scan::Columns found) { columns = found; });
  });
  py::list rows;
  for (const Event& event : events) {
    const auto moment = [&](const std::string& time, std::size_t row) {
      return columns.has_times ? py::object(to_text(time)) : py::int_(row);
    };
    rows.append(py::make_tuple(moment(event.start, event.first_row),
                               moment(event.end, event.last_row), event.class_index,
                               to_text(event.label), event.confidence, to_text(event.recording)));
  }
  return py::make_tuple(columns.has_ids, rows);
}

}  // namespace

void bind_deploying(ModelClass& model) {
  model.def("scan", &scan_recording);
  model.def("prune", [](const StoredModel& stored, const Run& run, py::handle series,
                        const model::Answers& answers, std::size_t count) {
    const auto views = view_all(series);
    return stored.with(run([&](const Engine& engine) {
      return prune::prune(engine, stored.pipeline, views, answers, count, stored.seed());
    }));
  });
  model.def(
      "export",
      [](const StoredModel& stored, const std::filesystem::path& path, bool with_main) {
        c_export::save(stored.pipeline, path, with_main);
      },
      py::call_guard<py::gil_scoped_release>());
}

}  // namespace shapejit::python
