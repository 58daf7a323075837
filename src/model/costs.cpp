#include "model/costs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/fail.hpp"
#include "model/probabilities.hpp"
#include "options/table.hpp"

namespace shapejit::model {
namespace {

enum class Metric { accuracy, balanced_accuracy, f1_macro };

Metric metric_named(std::string_view name) {
  constexpr std::array<std::string_view, 3> names{"accuracy", "balanced_accuracy", "f1_macro"};
  return static_cast<Metric>(index_of_choice("costs", names, name));
}

/// A cost is e to the power of a whole number of steps, which is at most `reach` either way.
constexpr double cost_step = 0.125;
constexpr int cost_reach = 72;
/// The metric of a cost is averaged with that of so many on each side, since a narrow peak is luck.
constexpr int cost_blur = 4;

/// The weight of the series that have each class, are given it, and both.
struct ClassTotals {
  std::vector<double> actual;
  std::vector<double> predicted;
  std::vector<double> right;

  void add(std::uint32_t truth, std::uint32_t answer, double weight) {
    predicted[answer] += weight;
    if (truth == answer) right[truth] += weight;
  }

  /// Up to a factor.
  double value_of(Metric metric) const {
    double sum = 0;
    for (std::size_t k = 0; k < actual.size(); ++k) {
      if (actual[k] == 0) continue;
      sum += right[k] / (metric == Metric::accuracy            ? 1
                         : metric == Metric::balanced_accuracy ? actual[k]
                                                               : actual[k] + predicted[k]);
    }
    return sum;
  }
};

/// Moves the cost of one class after another to its best place.
class CostSearch {
 public:
  CostSearch(Metric metric, const Matrix& probabilities, std::span<const std::uint32_t> truth,
             std::span<const double> weights)
      : metric_(metric),
        logarithms_(logarithms_of(probabilities)),
        truth_(truth),
        weights_(weights),
        steps_(probabilities.columns()),
        answers_(best_classes(probabilities)),
        actual_(probabilities.columns()) {
    for (std::size_t i = 0; i < truth.size(); ++i) actual_[truth[i]] += weights[i];
  }

  std::vector<int> run() && {
    for (int pass = 0; pass < 4; ++pass) {
      const std::vector<int> before = steps_;
      for (std::uint32_t k = 0; k < steps_.size(); ++k) {
        if (actual_[k] > 0) move(k);
      }
      if (steps_ == before) break;
    }
    return std::move(steps_);
  }

 private:
  double claim(std::size_t i, std::uint32_t k) const {
    return logarithms_(i, k) + cost_step * steps_[k];
  }

  std::uint32_t rival_of(std::uint32_t k, std::size_t i) const {
    if (answers_[i] != k) return answers_[i];
    std::uint32_t rival = k == 0 ? 1 : 0;
    for (std::uint32_t other = 0; other < steps_.size(); ++other) {
      if (other != k && claim(i, other) > claim(i, rival)) rival = other;
    }
    return rival;
  }

  void move(std::uint32_t k) {
    constexpr int places = 2 * cost_reach + 1;
    ClassTotals totals{actual_, std::vector<double>(actual_.size()),
                       std::vector<double>(actual_.size())};
    std::vector<std::vector<std::size_t>> won_from(places + 1);
    for (std::size_t i = 0; i < truth_.size(); ++i) {
      answers_[i] = rival_of(k, i);
      totals.add(truth_[i], answers_[i], weights_[i]);
      const double needed = std::floor((claim(i, answers_[i]) - logarithms_(i, k)) / cost_step) + 1;
      won_from[static_cast<int>(std::clamp<double>(needed + cost_reach, 0, places))].push_back(i);
    }
    std::array<double, places> values{};
    for (int at = 0; at < places; ++at) {
      for (const std::size_t i : won_from[at]) {
        totals.add(truth_[i], answers_[i], -weights_[i]);
        totals.add(truth_[i], k, weights_[i]);
      }
      values[at] = totals.value_of(metric_);
    }
    // Of costs that do equally well, the one nearest to 1 wins.
    double best = -1;
    for (int turn = 0; turn < places; ++turn) {
      const int steps = turn % 2 == 0 ? -turn / 2 : (turn + 1) / 2;
      double value = 0;
      for (int near = -cost_blur; near <= cost_blur; ++near)
        value += values[std::clamp(steps + cost_reach + near, 0, places - 1)];
      if (value > best * (1 + 1e-9)) std::tie(best, steps_[k]) = std::pair(value, steps);
    }
    for (int at = 0; at <= steps_[k] + cost_reach; ++at) {
      for (const std::size_t i : won_from[at]) answers_[i] = k;
    }
  }

  Metric metric_;
  Matrix logarithms_;
  std::span<const std::uint32_t> truth_;
  std::span<const double> weights_;
  std::vector<int> steps_;
  std::vector<std::uint32_t> answers_;
  std::vector<double> actual_;
};

}  // namespace

void Costs::check(std::span<const std::string> class_names) const {
  if (values.empty() && metric.empty()) return;
  if (class_names.empty()) reject("only a classifier can have {}", option_named("costs"));
  if (!metric.empty()) metric_named(metric);
  if (!values.empty() && values.size() != class_names.size())
    reject("there are {} costs for {} classes", values.size(), class_names.size());
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (std::isnan(values[k]) || values[k] < 1e-9 || values[k] > 1e9)
      reject("the cost of class \"{}\" is {}; it must be from 1e-9 to 1e9", class_names[k],
             values[k]);
  }
}

Matrix Costs::weighed(Matrix probabilities) const {
  for (std::size_t i = 0; !values.empty() && i < probabilities.rows(); ++i) {
    const auto row = probabilities.row(i);
    std::ranges::transform(row, values, row.begin(), std::multiplies());
    const double total = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& share : row) share /= total;
  }
  return probabilities;
}

Costs tune_costs(const std::string& metric, const Matrix& probabilities,
                 std::span<const std::uint32_t> truth, std::span<const double> weights) {
  const std::vector<int> steps =
      CostSearch(metric_named(metric), probabilities, truth, weights).run();
  const int least = std::ranges::min(steps);
  Costs costs{.metric = metric};
  for (const int own : steps) costs.values.push_back(std::exp(cost_step * (own - least)));
  return costs;
}

}  // namespace shapejit::model
