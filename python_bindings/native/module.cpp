#include <exception>

#include "arrays.hpp"
#include "cli/commands.hpp"
#include "shapejit/atomic_file.hpp"

namespace shapejit::python {
namespace {

using Place = std::tuple<std::size_t, std::optional<std::size_t>, std::optional<std::size_t>>;

/// Its attributes are plain data, since errors are pickled between processes.
py::object value_error(const Diagnostic& message) {
  py::list parts;
  for (const auto& part : message.parts) {
    const auto* at = std::get_if<SeriesPlace>(&part);
    parts.append(at != nullptr ? py::cast(Place(at->series, at->channel, at->point))
                               : py::bytes(Diagnostic{{part}}.text()));
  }
  py::object error = py::handle(PyExc_ValueError)(to_text(message.text()));
  const auto place = message.place();
  const auto option = message.option();
  error.attr("series") = place ? py::cast(place->series) : py::none();
  error.attr("channel") = place ? place->channel : std::nullopt;
  error.attr("point") = place ? place->point : std::nullopt;
  error.attr("option") = option ? py::cast(option->name) : py::none();
  error.attr("_parts") = parts;
  return error;
}

py::object renumbered(const py::object& error, const InputArray<std::size_t>& numbers) {
  Diagnostic message;
  for (const py::handle part : error.attr("_parts")) {
    if (py::isinstance<py::bytes>(part)) {
      message.parts.emplace_back(part.cast<std::string>());
      continue;
    }
    const auto [series, channel, point] = part.cast<Place>();
    message.parts.emplace_back(SeriesPlace{numbers.at(series), channel, point});
  }
  py::object result = value_error(message);
  result.attr("option") = error.attr("option");
  return result;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace
}  // namespace shapejit::python

PYBIND11_MODULE(_core, module) {
  using namespace shapejit::python;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const shapejit::InputError& error) {
      py::set_error(PyExc_ValueError, value_error(error.diagnostic()));
    } catch (const shapejit::Error& error) {
      py::set_error(PyExc_OSError, to_text(error.what()));
    }
  });
  module.def("renumbered", &renumbered);
  module.def("write_file", &write_file, py::call_guard<py::gil_scoped_release>());
  module.def("main", &shapejit::cli::run_program);

  ModelClass model(module, "Model");
  bind_run(module);
  bind_runtime(module);
  bind_data(module);
  bind_fitting(module, model);
  bind_distributed(module);
  bind_model(module, model);
  bind_explanations(model);
  bind_deploying(model);
}
