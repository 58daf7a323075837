#include "model/fronts.hpp"

#include "base/fail.hpp"
#include "model/fit.hpp"

namespace shapejit {
namespace {

using model::Member;
using model::Pipeline;

model::FeatureSet features_of(const ShapeletTransform& transform, views::FittedView view = {}) {
  return model::FeatureSet({{view, detail::rdst_block(transform)}});
}

model::Head head_of(const ClassifierParts& parts) {
  return {parts.linear, parts.temperature, parts.held_out_accuracy, parts.atypicalities};
}

Pipeline assemble(const ShapeletTransform& transform) {
  return {Method::rdst, {{features_of(transform)}}};
}

Pipeline assemble(const Regressor& regressor) {
  return {Method::rdst, {{features_of(regressor.transform()), {{regressor.parts().linear}}}}};
}

Pipeline assemble(const Classifier& classifier) {
  const ClassifierParts& parts = classifier.parts();
  return {Method::rdst, {{features_of(parts.transform), head_of(parts)}}, parts.class_names};
}

Pipeline assemble(const EnsembleClassifier& ensemble) {
  std::vector<Member> members;
  std::vector<std::string> names;
  for (const auto& [view, classifier, weight, scale] : ensemble.members()) {
    if (members.empty()) names = classifier.parts().class_names;
    if (classifier.parts().class_names != names)
      reject("the members of the ensemble have different classes");
    members.push_back(
        {features_of(classifier.transform(), {view, scale}), head_of(classifier.parts()), weight});
  }
  return {Method::ensemble, std::move(members), std::move(names), ensemble.temperature()};
}

std::shared_ptr<const detail::Front> make_front(const auto& model) {
  return std::make_shared<detail::Front>(detail::Front{assemble(model)});
}

Model fit_classes(const Engine& engine, SeriesBatch series, const Labels& labels,
                  const ClassifierOptions& options, Method method) {
  return model::front_of(model::fit(engine, series,
                                    {model::Task::classify, labels, options.class_weights},
                                    {method, options.transform}));
}

}  // namespace

Pipeline model::pipeline_of(const Model& front) {
  return std::visit([](const auto& kind) { return assemble(kind); }, front);
}

Model model::front_of(const Pipeline& pipeline) {
  if (pipeline.method() == Method::pooled)
    reject("this is a pooled model; open it with AnyModel::load");
  if (pipeline.task() == Task::regress && pipeline.output_count() > 1)
    reject("this regressor has several targets; open it with AnyModel::load");
  const ShapeletTransform& first = transform_of(pipeline.first());
  if (pipeline.task() == Task::transform) return first;
  if (pipeline.task() == Task::regress)
    return Regressor({first, pipeline.members()[0].head->linear});
  const auto names = pipeline.class_names();
  std::vector<EnsembleMember> members;
  for (const auto& [features, head, weight] : pipeline.members()) {
    const views::FittedView& view = features.blocks()[0].view;
    Classifier classifier({transform_of(features.first()),
                           head->linear,
                           {names.begin(), names.end()},
                           head->temperature,
                           head->held_out_accuracy,
                           head->atypicalities});
    if (pipeline.method() != Method::ensemble) return classifier;
    members.push_back({view.kind, classifier, weight, view.periodogram});
  }
  return EnsembleClassifier(std::move(members), pipeline.vote_temperature());
}

Classifier Classifier::fit(const Engine& engine, SeriesBatch series, const Labels& labels,
                           const ClassifierOptions& options) {
  return std::get<Classifier>(fit_classes(engine, series, labels, options, Method::rdst));
}

Classifier::Classifier(ClassifierParts parts)
    : parts_(std::make_shared<ClassifierParts>(std::move(parts))), front_(make_front(*this)) {}

std::vector<std::uint32_t> Classifier::predict(const Engine& engine, SeriesBatch series) const {
  return front_->classes(engine, series);
}

Matrix Classifier::decision_function(const Engine& engine, SeriesBatch series) const {
  return front_->scores(engine, series);
}

Matrix Classifier::predict_proba(const Engine& engine, SeriesBatch series) const {
  return front_->probabilities(engine, series);
}

Matrix Classifier::importance() const {
  return front_->importance();
}

Explanation Classifier::explain(const Engine& engine, SeriesView series) const {
  return front_->explain(engine, series);
}

Regressor Regressor::fit(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                         const TransformOptions& options) {
  const model::Answers answers{.task = model::Task::regress,
                               .targets = {targets.begin(), targets.end()}};
  return std::get<Regressor>(
      model::front_of(model::fit(engine, series, answers, {Method::rdst, options})));
}

Regressor::Regressor(RegressorParts parts)
    : parts_(std::make_shared<RegressorParts>(std::move(parts))), front_(make_front(*this)) {}

std::vector<double> Regressor::predict(const Engine& engine, SeriesBatch series) const {
  const Matrix scores = front_->scores(engine, series);
  return {scores.values().begin(), scores.values().end()};
}

Explanation Regressor::explain(const Engine& engine, SeriesView series) const {
  return front_->explain(engine, series);
}

EnsembleClassifier EnsembleClassifier::fit(const Engine& engine, SeriesBatch series,
                                           const Labels& labels, const ClassifierOptions& options) {
  return std::get<EnsembleClassifier>(
      fit_classes(engine, series, labels, options, Method::ensemble));
}

EnsembleClassifier::EnsembleClassifier(std::vector<EnsembleMember> members, double temperature)
    : members_(std::move(members)), temperature_(temperature), front_(make_front(*this)) {}

std::vector<std::uint32_t> EnsembleClassifier::predict(const Engine& engine,
                                                       SeriesBatch series) const {
  return front_->classes(engine, series);
}

Matrix EnsembleClassifier::predict_proba(const Engine& engine, SeriesBatch series) const {
  return front_->probabilities(engine, series);
}

Explanation EnsembleClassifier::explain(const Engine& engine, SeriesView series) const {
  return front_->explain(engine, series);
}

Matrix EnsembleClassifier::view_of(std::size_t member, SeriesView series) const {
  if (member >= members_.size())
    reject("there is no member {}: the ensemble has {}", member, members_.size());
  std::size_t shapelet = 0;
  for (const Member& before : front_->members().first(member))
    shapelet += before.features.shapelet_count();
  return front_->seen_by(shapelet, series);
}

}  // namespace shapejit
