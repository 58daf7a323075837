#include "base/fail.hpp"
#include "model/feature_sample.hpp"
#include "model/learning.hpp"
#include "prune/budget.hpp"
#include "prune/lessons.hpp"

namespace shapejit {

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch given, const Answers& answers,
                         const Budget& budget) const {
  parts_->require_head();
  const prune::Candidates candidates(*parts_);
  const prune::Planner planner(*parts_, candidates, budget);
  const series::Conformed conformed = parts_->conform(engine, given);
  const bool classifies = task() == Task::classify;
  const std::size_t each = classifies ? 1 : output_count();
  if (const std::size_t size = classifies ? answers.labels.classes.size() : answers.targets.size();
      size != each * given.size())
    reject("there are {} {} for {} series", size, classifies ? "labels" : "targets", given.size());
  const Matrix truth =
      (classifies ? model::classification_problem({parts_->class_names, answers.labels.classes}, {})
                  : model::regression_problem(answers.targets, each))
          .targets;
  const bool is_all_candidates =
      parts_->members.size() == 1 && !parts_->stacks && candidates.set.columns() == feature_count();
  if (is_all_candidates && budget.shapelets.value_or(SIZE_MAX) >= shapelet_count() &&
      ((!budget.flash && !budget.ram) || prune::fits(footprint(), budget)))
    return *this;

  prune::Lessons lessons(engine, *parts_, candidates, conformed.series(), truth);
  const std::vector<std::size_t> kept =
      planner.choose([&](std::size_t count, const std::vector<bool>& barred) {
        return lessons.rank(count, barred);
      });
  model::Parts small =
      prune::parts_with(*parts_, std::move(lessons).teach(kept, answers.labels.classes));
  small.typicality = model::learn_typicality(engine, small.members[0].features, conformed.series(),
                                             answers, planner.prototypes());
  return AnyModel(std::move(small));
}

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch series, const Answers& answers,
                         std::size_t count) const {
  return prune(engine, series, answers, Budget{.shapelets = count});
}

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch series,
                         std::span<const std::string> labels, std::size_t count) const {
  return prune(engine, series, labels, Budget{.shapelets = count});
}

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch series,
                         std::span<const std::string> labels, const Budget& budget) const {
  parts_->require_classes();
  Answers answers;
  for (const std::size_t k : classes_among(class_names(), labels)) {
    const std::size_t i = answers.labels.classes.size();
    if (k == class_names().size())
      reject("{} has the label '{}', which is no class of the model", place_of(i), labels[i]);
    answers.labels.classes.push_back(k);
  }
  return prune(engine, series, answers, budget);
}

AnyModel AnyModel::prune(const Engine& engine, SeriesBatch series, std::span<const double> targets,
                         std::size_t count) const {
  return prune(engine, series, {.targets = {targets.begin(), targets.end()}}, count);
}

}  // namespace shapejit
