#include "arrays.hpp"

namespace shapejit::python {

void ArraySeries::add(py::handle object, py::ssize_t dimensions) {
  const bool is_double = py::array_t<double, py::array::c_style>::check_(object);
  const auto array = py::reinterpret_borrow<py::array>(object);
  if ((!is_double && !py::array_t<float, py::array::c_style>::check_(object)) ||
      array.ndim() != dimensions)
    throw py::type_error("series must be C-ordered float arrays of the right dimension");
  const std::size_t count = dimensions == 3 ? array.shape(0) : 1;
  const std::size_t channels = array.shape(dimensions - 2);
  const std::size_t length = array.shape(dimensions - 1);
  const Schema* schema = nullptr;
  if (const py::object given = py::getattr(object, "schema", py::none()); !given.is_none()) {
    const auto [place, is_new] = schemas_.try_emplace(given.ptr());
    Schema& own = place->second;
    using Names = std::vector<std::string>;
    if (is_new)
      std::tie(own.channel_names, own.point_names, own.time_step, own.reading) =
          given.cast<std::tuple<Names, Names, double, TextMap>>();
    schema = &own;
  }
  for (const SeriesView& view :
       is_double ? view_array(static_cast<const double*>(array.data()), count, channels, length)
                 : view_array(static_cast<const float*>(array.data()), count, channels, length))
    views_.push_back(view.described_by(schema));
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

py::dict to_dict(const TextMap& texts) {
  py::dict result;
  for (const auto& [key, text] : texts) result[to_text(key)] = to_text(text);
  return result;
}

py::tuple to_tuple(const Schema& schema) {
  return py::make_tuple(to_texts(schema.channel_names), to_texts(schema.point_names),
                        schema.time_step, to_dict(schema.reading));
}

}  // namespace shapejit::python
