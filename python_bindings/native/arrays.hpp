#pragma once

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

/// A view of a C-ordered float array with the shape (channels, length).
SeriesView view_one(py::handle array);

/// Views of a C-ordered 3-D float array, or of a list of 2-D ones. The caller keeps them alive.
std::vector<SeriesView> view_all(py::handle series);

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

}  // namespace shapejit::python
