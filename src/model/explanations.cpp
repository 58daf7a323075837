// What a model's shapelets do: for one series, and overall.
#include <algorithm>
#include <cmath>

#include "model/pipeline.hpp"
#include "transform/features.hpp"

namespace shapejit::model {
namespace {

/// The output of a head that scores a class. Of two classes, the first has it negated.
struct SignedOutput {
  SignedOutput(std::size_t classes, std::size_t class_index)
      : row(classes > 2 ? class_index : 0), sign(classes == 2 && class_index == 0 ? -1 : 1) {}
  std::size_t row;
  double sign;
};

}  // namespace

Explanation Pipeline::explain(const Engine& engine, SeriesView series) const {
  require_head();
  Explanation whole;
  if (task() == Task::classify) {
    whole.class_index = classes(engine, {&series, 1})[0];
  } else {
    check(engine, {&series, 1});
  }
  const auto [row, sign] = SignedOutput(class_names().size(), whole.class_index.value_or(0));
  const std::size_t width = first().statistics().size();
  for (std::size_t m = 0; m < members().size(); ++m) {
    const FeatureSet& set = members()[m].features;
    const Scorer& scorer = state_->scorers.at(m);
    const double factor = shares()[m] * sign;
    std::vector<double> features(set.columns());
    set.compute(engine, {engine.run_options(), "transform"}, {&series, 1}, 0, 1, {features.data()});
    std::size_t shapelet = 0;
    for (Contribution part : set.matches(engine, series)) {
      for (std::size_t j = shapelet * width; j < (shapelet + 1) * width; ++j)
        part.score += scorer.term(row, j, features[j]);
      part.score *= factor;
      part.shapelet = shapelet++;
      part.view = m;
      whole.contributions.push_back(part);
    }
    Matrix outputs(1, members()[m].head->linear.intercepts.size());
    scorer.score(features.data(), 1, outputs.values().data());
    whole.score += factor * outputs(0, row);
    whole.baseline += factor * members()[m].head->linear.intercepts[row];
  }
  std::ranges::stable_sort(whole.contributions, std::greater(),
                           [](const Contribution& part) { return std::abs(part.score); });
  return whole;
}

std::vector<double> Pipeline::profile(const Engine& engine, std::size_t shapelet,
                                      SeriesView series) const {
  const auto [one, index] = locate(shapelet);
  check(engine, {&series, 1});
  const views::ViewedSeries seen({engine.run_options(), "view"}, one.view, {&series, 1});
  check_view(one.view.kind, seen.series(), one.block->precision());
  return one.block->profile(engine, index, seen.series()[0]);
}

Matrix Pipeline::seen_by(std::size_t shapelet, SeriesView series) const {
  check_values({&series, 1}, first().channels(), Precision::float64);
  const RunOptions alone{.threads = 1};
  const views::ViewedSeries viewed({alone, "view"}, locate(shapelet).block.view, {&series, 1});
  const SeriesView& seen = viewed.series()[0];
  Matrix result(seen.channels(), seen.length());
  for (std::size_t channel = 0; channel < seen.channels(); ++channel) {
    seen.visit(channel,
               [&](auto values) { std::ranges::copy(values, result.row(channel).begin()); });
  }
  return result;
}

Matrix Pipeline::importance() const {
  require_head();
  Matrix all(std::max<std::size_t>(class_names().size(), 1), feature_count());
  for (std::size_t k = 0; k < all.rows(); ++k) {
    const SignedOutput output(class_names().size(), k);
    auto next = all.row(k).begin();
    for (std::size_t m = 0; m < members().size(); ++m) {
      for (const double weight : members()[m].head->linear.weights.row(output.row))
        *next++ = shares()[m] * output.sign * weight;
    }
  }
  return all;
}

std::vector<double> Pipeline::presence(std::optional<std::size_t> class_index) const {
  const Matrix weights = importance();
  const auto statistics = first().statistics();
  std::vector<double> all(shapelet_count());
  for (std::size_t k = 0; k < weights.rows(); ++k) {
    for (std::size_t i = 0, j = 0; i < all.size() && class_index.value_or(k) == k; ++i) {
      double sum = 0;
      for (const auto* statistic : statistics) sum += statistic->presence * weights(k, j++);
      all[i] = class_index ? sum : std::max(all[i], std::abs(sum));
    }
  }
  return all;
}

std::vector<double> Pipeline::strengths(std::size_t member) const {
  const auto& [features, head, weight] = members()[member];
  const std::size_t width = features.statistics().size();
  std::vector<double> all(features.shapelet_count());
  for (std::size_t k = 0; head && k < head->linear.weights.rows(); ++k) {
    for (std::size_t j = 0; j < all.size() * width; ++j)
      all[j / width] += std::abs(head->linear.weights(k, j));
  }
  return all;
}

}  // namespace shapejit::model
