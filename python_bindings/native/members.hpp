#pragma once

#include <cstddef>
#include <utility>
#include <variant>

#include "bindings.hpp"

/// Access to a model of any kind. An ensemble has several members; the others count as one.
namespace shapejit::python {

inline std::size_t member_count(const SavedModel& saved) {
  const auto* ensemble = std::get_if<EnsembleClassifier>(&saved.model);
  return ensemble != nullptr ? ensemble->members().size() : 1;
}

inline void check_member(const SavedModel& saved, std::size_t member) {
  if (member >= member_count(saved)) throw py::index_error("the model has no such member");
}

inline const Classifier& classifier_of(const SavedModel& saved, std::size_t member) {
  check_member(saved, member);
  const auto* ensemble = std::get_if<EnsembleClassifier>(&saved.model);
  return ensemble != nullptr ? ensemble->members()[member].classifier
                             : std::get<Classifier>(saved.model);
}

inline const ShapeletTransform& transform_of(const SavedModel& saved, std::size_t member) {
  check_member(saved, member);
  if (const auto* transform = std::get_if<ShapeletTransform>(&saved.model)) return *transform;
  if (const auto* regressor = std::get_if<Regressor>(&saved.model)) return regressor->transform();
  return classifier_of(saved, member).transform();
}

inline const LinearModel& linear_of(const SavedModel& saved, std::size_t member) {
  const auto* regressor = std::get_if<Regressor>(&saved.model);
  return regressor != nullptr ? regressor->parts().linear
                              : classifier_of(saved, member).parts().linear;
}

inline std::pair<View, PeriodogramScale> view_of(const SavedModel& saved, std::size_t member) {
  check_member(saved, member);
  const auto* ensemble = std::get_if<EnsembleClassifier>(&saved.model);
  if (ensemble == nullptr) return {View::raw, {}};
  return {ensemble->members()[member].view, ensemble->members()[member].periodogram};
}

/// Calls `visitor` with the classifier or the ensemble.
template <class Visitor>
auto visit_classifier(const SavedModel& saved, const Visitor& visitor) {
  const auto* ensemble = std::get_if<EnsembleClassifier>(&saved.model);
  return ensemble != nullptr ? visitor(*ensemble) : visitor(std::get<Classifier>(saved.model));
}

}  // namespace shapejit::python
