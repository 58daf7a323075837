#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "shapejit/any_model.hpp"

/// The module shapejit._core. It is private to the package, and shapejit/_core.pyi describes it.
namespace shapejit::python {

namespace py = pybind11;

using ModelClass = py::class_<AnyModel>;
using TextMap = std::map<std::string, std::string>;

/// The names and texts of options of reading.
using ReadSettings = std::vector<std::pair<std::string, std::string>>;
/// A path; a list of columns; or an array with its labels and groups. It refers to their numbers.
Source source_of(py::handle given);
ReadOptions read_options_of(const ReadSettings& settings, const RunOptions& run);

void bind_run(py::module_& module);
void bind_runtime(py::module_& module);
void bind_data(py::module_& module);
void bind_fitting(py::module_& module, ModelClass& model);
void bind_distributed(py::module_& module);
void bind_model(py::module_& module, ModelClass& model);
void bind_deploying(ModelClass& model);
void bind_explanations(ModelClass& model);

}  // namespace shapejit::python
