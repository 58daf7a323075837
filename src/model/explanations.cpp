// What a model's shapelets do: for one series, and overall.
#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "model/pipeline.hpp"
#include "model/probabilities.hpp"
#include "rdst/features.hpp"

namespace shapejit::model {
namespace {

/// The output of a head that scores a class. Of two classes, the first has it negated.
struct SignedOutput {
  SignedOutput(std::size_t classes, std::size_t class_index)
      : row(classes != 2 ? class_index : 0), sign(classes == 2 && class_index == 0 ? -1 : 1) {}
  std::size_t row;
  double sign;
};

}  // namespace

Pipeline::Evaluation Pipeline::evaluate(const Engine& engine, SeriesView series,
                                        std::optional<std::size_t> output) const {
  if (output.value_or(0) >= output_count())
    reject("there is no {} {}: the model has {}", task() == Task::classify ? "class" : "target",
           *output, output_count());
  Evaluation result;
  std::vector<Matrix> scores;
  Matrix votes(1, class_names().size());
  for (std::size_t m = 0; m < members().size(); ++m) {
    scores.push_back(scores_of(m, engine, {&series, 1}, [&](std::span<const double> features) {
      result.features.emplace_back(features.begin(), features.end());
    }));
    if (method() == Method::ensemble) add_vote(m, scores[m], votes);
  }
  if (task() == Task::classify)
    result.class_index = output =
        output.value_or(best_classes(method() == Method::ensemble ? votes : scores[0])[0]);
  const SignedOutput head(class_names().size(), output.value_or(0));
  result.row = head.row;
  result.sign = head.sign;
  for (std::size_t m = 0; m < members().size(); ++m)
    result.score += shares()[m] * scores[m](0, output.value_or(0));
  return result;
}

Explanation Pipeline::explain(const Engine& engine, SeriesView series,
                              std::optional<std::size_t> output) const {
  require_head();
  check(engine, {&series, 1});
  const auto [features, class_index, row, sign, score] = evaluate(engine, series, output);
  Explanation whole{class_index, score};
  const auto statistics = first().statistics();
  for (std::size_t m = 0; m < members().size(); ++m) {
    const LinearModel& linear = members()[m].head->linear;
    const double factor = shares()[m] * sign;
    std::size_t j = 0;
    for (Contribution part : members()[m].features.matches(engine, series)) {
      part.shapelet = j / statistics.size();
      part.view = m;
      std::array<double, 3> by_cause{};
      for (std::size_t s = 0; s < statistics.size(); ++s, ++j) {
        const double term = scorer(m).term(row, j, features[m][j]);
        const double presence = statistics[s]->presence;
        const Cause cause = presence == 0                                       ? Cause::position
                            : presence * (features[m][j] - linear.means[j]) > 0 ? Cause::presence
                                                                                : Cause::absence;
        by_cause[static_cast<std::size_t>(cause)] += term;
        part.feature_scores.at(s) = factor * term;
        part.score += term;
      }
      part.cause = static_cast<Cause>(
          std::ranges::max_element(by_cause, {}, [&](double x) { return x * part.score; }) -
          by_cause.begin());
      part.score *= factor;
      whole.contributions.push_back(part);
    }
    whole.baseline += factor * linear.intercepts[row];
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
  Matrix all(output_count(), feature_count());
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
