#include "cli/models.hpp"

namespace shapejit::cli {

std::string_view kind_of(const Model& model) {
  if (std::holds_alternative<Classifier>(model)) return "classifier";
  if (std::holds_alternative<Regressor>(model)) return "regressor";
  if (std::holds_alternative<EnsembleClassifier>(model)) return "ensemble";
  return "transform";
}

std::vector<ShapeletTransform> transforms_of(const Model& model) {
  if (const auto* transform = std::get_if<ShapeletTransform>(&model)) return {*transform};
  if (const auto* classifier = std::get_if<Classifier>(&model)) return {classifier->transform()};
  if (const auto* regressor = std::get_if<Regressor>(&model)) return {regressor->transform()};
  std::vector<ShapeletTransform> transforms;
  for (const EnsembleMember& member : std::get<EnsembleClassifier>(model).members()) {
    transforms.push_back(member.classifier.transform());
  }
  return transforms;
}

std::size_t shapelet_count(const Model& model) {
  std::size_t count = 0;
  for (const auto& transform : transforms_of(model)) count += transform.shapelets().size();
  return count;
}

std::span<const std::string> class_names_of(const Model& model) {
  if (const auto* classifier = std::get_if<Classifier>(&model)) return classifier->class_names();
  if (const auto* vote = std::get_if<EnsembleClassifier>(&model)) return vote->class_names();
  return {};
}

std::vector<std::uint32_t> predict_classes(const Model& model, const Engine& engine,
                                           SeriesBatch series) {
  if (const auto* single = std::get_if<Classifier>(&model)) return single->predict(engine, series);
  return std::get<EnsembleClassifier>(model).predict(engine, series);
}

Matrix predict_probabilities(const Model& model, const Engine& engine, SeriesBatch series) {
  if (const auto* classifier = std::get_if<Classifier>(&model)) {
    return classifier->predict_proba(engine, series);
  }
  return std::get<EnsembleClassifier>(model).predict_proba(engine, series);
}

}  // namespace shapejit::cli
