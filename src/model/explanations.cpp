// What a model's shapelets do: for one series, and overall.
#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "model/parts.hpp"
#include "model/probabilities.hpp"

namespace shapejit {
namespace {

/// The output of a head that scores a class. Of two classes, the first has it negated.
struct SignedOutput {
  SignedOutput(const AnyModel& model, std::size_t output) : row(output) {
    if (output >= model.output_count())
      reject("there is no {} {}: the model has {}",
             model.class_names().empty() ? "target" : "class", output, model.output_count());
    if (model.class_names().size() != 2) return;
    row = 0;
    sign = output == 0 ? -1 : 1;
  }
  std::size_t row;
  double sign = 1;
};

/// Calls visit(shapelet, its member, its first column there, its statistics) for each shapelet.
void for_each_shapelet(const model::Parts& parts, const auto& visit) {
  for (const model::ShapeletRun& run : parts.shapelet_runs()) {
    const auto statistics = run.block.statistics();
    for (std::size_t i = 0; i < run.block.size(); ++i)
      visit(run.first_shapelet + i, run.member, run.first_column + i * statistics.size(),
            statistics);
  }
}

}  // namespace

model::Scored::Scored(const AnyModel& model, const Engine& engine, SeriesView series,
                      std::optional<std::size_t> output) {
  const Parts& parts = model.internals();
  std::vector<Matrix> scores;
  Matrix votes(1, parts.class_names.size());
  for (std::size_t m = 0; m < parts.members.size(); ++m) {
    scores.push_back(parts.scores(m, engine, {&series, 1}, [&](std::span<const double> own) {
      features.emplace_back(own.begin(), own.end());
    }));
    parts.add_vote(m, scores[m], votes);
  }
  if (!parts.costs.values.empty()) votes = parts.costs.weighed(parts.probabilities_of(votes));
  if (model.task() == Task::classify)
    class_index = output = output.value_or(best_classes(votes)[0]);
  const SignedOutput head(model, output.value_or(0));
  row = head.row;
  factor = head.sign * series::trust_in(series, parts.ranges);
  for (std::size_t m = 0; m < scores.size(); ++m)
    score += parts.members[m].share * member_scores.emplace_back(scores[m](0, output.value_or(0)));
}

Explanation AnyModel::explain(const Engine& engine, SeriesView series,
                              std::optional<std::size_t> output) const {
  const series::Conformed conformed = parts_->conform(engine, {&series, 1});
  const model::Scored found(*this, engine, conformed.series()[0], output);
  Explanation whole{found.class_index, found.score};
  for (std::size_t m = 0; m < parts_->members.size(); ++m) {
    const model::Member& member = parts_->members[m];
    if (member.features.shapelet_count() == 0) {
      whole.baseline += member.share * found.member_scores[m];
      continue;
    }
    std::ranges::copy(member.features.matches(engine, conformed.series()[0]),
                      std::back_inserter(whole.contributions));
    double baseline = member.head->linear.intercepts[found.row];
    for (std::size_t j = 0; const auto& [view, block] : member.features.blocks()) {
      for (const std::size_t end = j + block->columns(); j < end; ++j) {
        if (block->shapelets() == nullptr)
          baseline += member.scorer->term(found.row, j, found.features[m][j]);
      }
    }
    whole.baseline += member.share * found.factor * baseline;
  }
  for_each_shapelet(*parts_, [&](std::size_t i, std::size_t m, std::size_t j, auto statistics) {
    const model::Member& member = parts_->members[m];
    Contribution& part = whole.contributions[i];
    part.shapelet = i;
    std::array<double, 3> by_cause{};
    for (std::size_t s = 0; s < statistics.size(); ++s, ++j) {
      const double term = member.scorer->term(found.row, j, found.features[m][j]);
      const double presence = statistics[s]->presence;
      const double excess = found.features[m][j] - member.head->linear.means[j];
      const Cause cause = presence == 0           ? Cause::position
                          : presence * excess > 0 ? Cause::presence
                                                  : Cause::absence;
      by_cause[static_cast<std::size_t>(cause)] += term;
      part.feature_scores.at(s) = member.share * found.factor * term;
      part.score += term;
    }
    part.cause = static_cast<Cause>(
        std::ranges::max_element(by_cause, {}, [&](double x) { return x * part.score; }) -
        by_cause.begin());
    part.score *= member.share * found.factor;
  });
  std::ranges::stable_sort(whole.contributions, std::greater(),
                           [](const Contribution& part) { return std::abs(part.score); });
  return whole;
}

Matrix AnyModel::importance() const {
  Matrix all(output_count(), feature_count());
  for (std::size_t k = 0; k < all.rows(); ++k) {
    const SignedOutput output(*this, k);
    auto next = all.row(k).begin();
    for (const model::Member& member : parts_->members) {
      for (std::size_t j = 0; j < member.features.columns(); ++j)
        *next++ = member.head->forest
                      ? 0
                      : member.share * output.sign * member.head->weight(output.row, j);
    }
  }
  return all;
}

std::vector<double> AnyModel::presence(std::optional<std::size_t> output) const {
  std::vector<double> all(shapelet_count());
  for (std::size_t k = output.value_or(0); k <= output.value_or(output_count() - 1); ++k) {
    const SignedOutput head(*this, k);
    for_each_shapelet(*parts_, [&](std::size_t i, std::size_t m, std::size_t j, auto statistics) {
      const model::Member& member = parts_->members[m];
      double sum = 0;
      for (const Statistic* statistic : statistics)
        sum += statistic->presence * member.head->weight(head.row, j++);
      sum *= member.share * head.sign;
      all[i] = output ? sum : std::max(all[i], std::abs(sum));
    });
  }
  return all;
}

std::vector<double> AnyModel::strengths() const {
  std::vector<double> all(shapelet_count());
  for_each_shapelet(*parts_, [&](std::size_t i, std::size_t m, std::size_t j, auto statistics) {
    const auto& head = parts_->members[m].head;
    for (std::size_t k = 0; head && k < head->linear.weights.rows(); ++k) {
      for (std::size_t s = 0; s < statistics.size(); ++s)
        all[i] += std::abs(head->weight(k, j + s));
    }
  });
  return all;
}

}  // namespace shapejit
