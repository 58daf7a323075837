#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "shapejit/matrix.hpp"
#include "shapejit/series.hpp"

namespace shapejit::python {

template <class T>
using InputArray = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> values_of(const InputArray<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class T>
std::vector<T> copy_of(const InputArray<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// Views of C-ordered float arrays, described by their attribute `schema` where they have one. The
/// caller keeps the arrays alive.
class ArraySeries {
 public:
  /// Of the shape (channels, length) or (series, channels, length).
  void add(py::handle array, py::ssize_t dimensions);
  SeriesBatch views() const { return views_; }

 private:
  std::vector<SeriesView> views_;
  std::map<const PyObject*, Schema> schemas_;
};

/// Arrays that take over the memory of their argument.
py::array to_array(Matrix matrix);

template <class T>
py::array to_array(std::vector<T> values) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(owned.get(), [](void* p) { delete static_cast<std::vector<T>*>(p); });
  const std::vector<T>& kept = *owned.release();
  return py::array_t<T>(static_cast<py::ssize_t>(kept.size()), kept.data(), owner);
}

/// Text that may quote a file: bytes that are not UTF-8 become escapes.
py::str to_text(std::string_view bytes);
py::list to_texts(std::span<const std::string> texts);
py::dict to_dict(const TextMap& texts);
/// The fields of Schema in _recorded.py.
py::tuple to_tuple(const Schema& schema);

}  // namespace shapejit::python

/// One array, or a list of series.
template <>
struct pybind11::detail::type_caster<shapejit::SeriesBatch> : shapejit::python::ArraySeries {
  static constexpr auto name = const_name("Series");
  template <class>
  using cast_op_type = shapejit::SeriesBatch;

  operator shapejit::SeriesBatch() const { return views(); }
  bool load(handle series, bool /*convert*/) {
    if (isinstance<list>(series)) {
      for (const handle array : series) add(array, 2);
    } else {
      add(series, 3);
    }
    return true;
  }
};

template <>
struct pybind11::detail::type_caster<shapejit::SeriesView> : shapejit::python::ArraySeries {
  static constexpr auto name = const_name("Series");
  template <class>
  using cast_op_type = shapejit::SeriesView;

  operator shapejit::SeriesView() const { return views()[0]; }
  bool load(handle array, bool /*convert*/) {
    add(array, 2);
    return true;
  }
};
