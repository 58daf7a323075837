#include <exception>

#include "arrays.hpp"
#include "bindings.hpp"
#include "shapejit/error.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace shapejit::python;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 fixes the signature.
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const shapejit::InputError& error) {
      py::set_error(PyExc_ValueError, to_text(error.what()));
    } catch (const shapejit::Error& error) {
      py::set_error(PyExc_OSError, to_text(error.what()));
    }
  });

  ModelClass model(module, "Model");
  bind_run(module);
  bind_runtime(module);
  bind_data(module);
  bind_fitting(module);
  bind_feature_blocks(module);
  bind_remote_fitting(module);
  bind_model(module, model);
  bind_explanations(model);
}
