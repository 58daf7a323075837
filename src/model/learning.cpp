#include "model/learning.hpp"

#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "series/twins.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::model {
namespace {

constexpr double max_weight = 1e12;

void check_labels(const Labels& labels) {
  if (labels.classes.empty()) reject("there are no training series");
  for (std::size_t i = 0; i < labels.classes.size(); ++i) {
    if (labels.classes[i] >= labels.names.size()) {
      reject("{} has the class index {}, but there are {} class names", place_of(i),
             labels.classes[i], labels.names.size());
    }
  }
}

void check_class_weights(const Labels& labels, std::span<const double> weights) {
  if (weights.empty()) return;
  if (weights.size() != labels.names.size()) {
    reject("there are {} class weights for {} classes", weights.size(), labels.names.size());
  }
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (std::isnan(weights[k]) || weights[k] < 0 || weights[k] > max_weight) {
      reject("the weight of class \"{}\" is {}; it must be from 0 to {:g}", labels.names[k],
             weights[k], max_weight);
    }
  }
  if (std::ranges::none_of(labels.classes, [&](std::uint32_t k) { return weights[k] > 0; })) {
    reject("the class weights are zero for all training series");
  }
}

}  // namespace

void check_classes(const Labels& labels, std::span<const double> class_weights) {
  check_labels(labels);
  check_class_weights(labels, class_weights);
}

ridge::RidgeProblem classification_problem(const Labels& labels,
                                           std::span<const double> class_weights) {
  check_classes(labels, class_weights);
  if (std::ranges::min(labels.classes) == std::ranges::max(labels.classes)) {
    reject("the training series have only one class, \"{}\"; a classifier needs at least 2 classes",
           labels.names[labels.classes[0]]);
  }
  return one_against_the_rest(labels, class_weights);
}

ridge::RidgeProblem one_against_the_rest(const Labels& labels,
                                         std::span<const double> class_weights) {
  const bool binary = labels.names.size() == 2;
  ridge::RidgeProblem problem{Matrix(labels.classes.size(), binary ? 1 : labels.names.size())};
  std::ranges::fill(problem.targets.values(), -1.0);
  for (std::size_t i = 0; i < labels.classes.size(); ++i) {
    const std::uint32_t k = labels.classes[i];
    if (!binary || k == 1) problem.targets(i, binary ? 0 : k) = 1;
    problem.row_weights.push_back(class_weights.empty() ? 1 : class_weights[k]);
  }
  return problem;
}

ridge::RidgeProblem regression_problem(std::span<const double> targets, std::size_t each) {
  if (targets.empty()) reject("there are no training series");
  ridge::RidgeProblem problem{Matrix(targets.size() / each, each),
                              std::vector<double>(targets.size() / each, 1)};
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (!(std::abs(targets[i]) <= limits::max_value_float64)) {
      reject("the target of {} is {}; it must be finite, and at most {:g} in magnitude",
             place_of(i / each), targets[i], limits::max_value_float64);
    }
    problem.targets.values()[i] = targets[i];
  }
  problem.doubts_targets = true;
  problem.bound = ridge::bound_for_numbers;
  return problem;
}

void apply_sample_weights(ridge::RidgeProblem& problem, std::span<const double> weights) {
  if (weights.empty()) return;
  if (weights.size() != problem.row_weights.size())
    reject("there are {} sample weights for {} series", weights.size(), problem.row_weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (std::isnan(weights[i]) || weights[i] < 0 || weights[i] > max_weight)
      reject("the weight of {} is {}; it must be from 0 to {:g}", place_of(i), weights[i],
             max_weight);
    problem.row_weights[i] *= weights[i];
  }
  if (std::ranges::max(problem.row_weights) == 0)
    reject("the sample weights are zero for all training series");
}

void check_relations(const Answers& answers, std::size_t series_count) {
  for (const auto& [name, size] : {std::pair("groups", answers.groups.size()),
                                   {"recordings", answers.recordings.size()},
                                   {"starts", answers.starts.size()}}) {
    if (size != 0 && size != series_count)
      reject("there are {} {} for {} series", size, name, series_count);
  }
}

std::vector<std::uint8_t> traces_of(const RunOptions& run, SeriesBatch series) {
  return series::write_traces(Stage(run, "sampling").part(0, 0), series,
                              series::points_to_trace(run, series));
}

series::HoldOutPlan plan_of(const RunOptions& run, std::span<const std::uint8_t> bytes,
                            const Answers& answers, std::size_t series_count) {
  check_relations(answers, series_count);
  const std::vector<series::Trace> traces = series::read_traces(bytes);
  if (traces.size() != series_count)
    reject("there are {} traces for {} series", traces.size(), series_count);
  std::vector<std::size_t> lengths(traces.size());
  std::ranges::transform(traces, lengths.begin(), &series::Trace::length);
  series::Relations relations{
      answers.labels.classes, series::numbers_for(answers.groups),
      series::Places::in_recordings(answers.recordings, answers.groups, answers.starts, lengths)};
  relations.classes.resize(traces.size());
  relations.found =
      series::find_twins(Stage(run, "sampling").part(0, 0), traces, relations.classes);
  return series::plan_hold_outs(std::move(relations));
}

}  // namespace shapejit::model
