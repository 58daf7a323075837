#include "arrays.hpp"

namespace shapejit::python {
namespace {

template <class T>
bool holds(py::handle array) {
  return py::array_t<T, py::array::c_style>::check_(array);
}

/// Calls `visitor` with the array's values and shape.
template <class Visitor>
auto visit_floats(py::handle object, py::ssize_t dimensions, const Visitor& visitor) {
  const bool is_double = holds<double>(object);
  if (is_double || holds<float>(object)) {
    const auto array = py::reinterpret_borrow<py::array>(object);
    if (array.ndim() == dimensions) {
      return is_double ? visitor(static_cast<const double*>(array.data()), array.shape())
                       : visitor(static_cast<const float*>(array.data()), array.shape());
    }
  }
  throw py::type_error("series must be C-ordered float arrays of the right dimension");
}

}  // namespace

SeriesView view_one(py::handle array) {
  return visit_floats(array, 2, [](const auto* values, const py::ssize_t* shape) {
    return SeriesView(values, shape[0], shape[1]);
  });
}

std::vector<SeriesView> view_all(py::handle series) {
  if (py::isinstance<py::list>(series)) {
    std::vector<SeriesView> views;
    views.reserve(py::len(series));
    for (const py::handle array : series) views.push_back(view_one(array));
    return views;
  }
  return visit_floats(series, 3, [](const auto* values, const py::ssize_t* shape) {
    return view_array(values, shape[0], shape[1], shape[2]);
  });
}

py::array to_array(Matrix matrix) {
  auto owned = std::make_unique<Matrix>(std::move(matrix));
  const py::capsule owner(owned.get(), [](void* p) { delete static_cast<Matrix*>(p); });
  const Matrix& kept = *owned.release();
  return py::array_t<double>({kept.rows(), kept.columns()}, kept.values().data(), owner);
}

py::str to_text(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<py::ssize_t>(bytes.size()),
                                        "backslashreplace");
  if (text == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(text);
}

py::list to_texts(std::span<const std::string> texts) {
  py::list result;
  for (const std::string& text : texts) result.append(to_text(text));
  return result;
}

}  // namespace shapejit::python
