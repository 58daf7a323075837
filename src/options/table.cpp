#include "options/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace shapejit {
namespace {

constexpr std::array<std::string_view, 4> precision_names{"auto", "float64", "float32", "int16"};
constexpr std::array<std::string_view, 3> solver_names{"auto", "exact", "iterative"};

}  // namespace

std::size_t index_of_choice(std::string_view option, std::span<const std::string_view> names,
                            std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  reject("{} must be {} or {}, not '{}'", option_named(option),
         fmt::format("{}", fmt::join(names.first(names.size() - 1), ", ")), names.back(), name);
}

std::string_view to_string(Precision precision) {
  return precision_names.at(static_cast<std::size_t>(precision));
}

Json stored(Precision value) {
  return to_string(value);
}

Json stored(Solver value) {
  return solver_names.at(static_cast<std::size_t>(value));
}

Json stored(const std::vector<double>& values) {
  return values.empty() ? Json() : Json(values);
}

void restore(const Json& json, Precision& value) {
  value = static_cast<Precision>(
      index_of_choice("precision", precision_names, json.get<std::string>()));
}

void restore(const Json& json, Solver& value) {
  value = static_cast<Solver>(index_of_choice("solver", solver_names, json.get<std::string>()));
}

void restore(const Json& json, std::size_t& value) {
  // Unlike get(), this converts neither a fraction nor a negative number.
  value = json.get_ref<const Json::number_unsigned_t&>();
}

}  // namespace shapejit
