#include "experiment/tally.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "shapejit/limits.hpp"

namespace shapejit::experiment {
namespace {

using ResultsById = std::map<std::uint32_t, StoredResult>;

DatasetTally tally_one(const std::string& name, const ResultsById& results, std::uint32_t resamples,
                       const std::string& options) {
  DatasetTally tally{name};
  const ResultOrigin* first = nullptr;
  for (std::uint32_t id = 0; id < resamples; ++id) {
    const auto found = results.find(id);
    if (found == results.end()) {
      tally.missing.push_back(id);
      continue;
    }
    const StoredResult& result = found->second;
    if (first == nullptr && !result.origin.data_digest.empty() &&
        unusual_options(result.origin.options) == unusual_options(options))
      first = &result.origin;
    if (first == nullptr || !is_same_origin(result.origin, *first)) {
      tally.missing.push_back(id);
      tally.other.push_back(id);
      continue;
    }
    tally.finished.push_back(id);
    tally.data_digest = result.origin.data_digest;
    tally.regression = result.origin.regression;
    tally.scores.push_back(tally.regression ? std::sqrt(result.score) : result.score);
    tally.fit_seconds.push_back(result.fit_seconds);
    tally.predict_seconds.push_back(result.predict_seconds);
  }
  return tally;
}

}  // namespace

Tally tally_results(const ResultFolder& folder, const std::vector<std::string>& datasets,
                    std::optional<std::uint32_t> resamples,
                    const std::optional<std::string>& options) {
  std::vector<ResultsById> results(datasets.size());
  std::map<std::string, std::size_t> uses = {{options_line({}), 0}};
  std::uint32_t found = 1;
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    for (const std::uint32_t id : folder.resamples_of(datasets[i])) {
      if (id >= resamples.value_or(limits::max_resamples)) break;
      StoredResult result = read_result(folder.file_of(datasets[i], id));
      found = std::max(found, id + 1);
      if (!result.whole) continue;
      if (!result.origin.data_digest.empty()) ++uses[result.origin.options];
      results[i].emplace(id, std::move(result));
    }
  }
  const auto usual = std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; });
  Tally tally{options.value_or(usual->first)};
  for (std::size_t i = 0; i < datasets.size(); ++i)
    tally.datasets.push_back(
        tally_one(datasets[i], results[i], resamples.value_or(found), tally.options));
  return tally;
}

Comparison compare(const Tally& run, const Tally& baseline) {
  Comparison result;
  std::vector<double> logarithms;
  for (const DatasetTally& own : run.datasets) {
    const auto other = std::ranges::find(baseline.datasets, own.name, &DatasetTally::name);
    if (other == baseline.datasets.end() || other->data_digest != own.data_digest) continue;
    // The mean score and the mean time. Times are stored in whole milliseconds.
    const auto means = [](const DatasetTally& one, const DatasetTally& partner) {
      std::vector<double> scores;
      std::vector<double> seconds;
      for (std::size_t i = 0; i < one.finished.size(); ++i) {
        if (!std::ranges::binary_search(partner.finished, one.finished[i])) continue;
        scores.push_back(one.scores[i]);
        seconds.push_back(std::max(one.fit_seconds[i] + one.predict_seconds[i], 5e-4));
      }
      return std::pair(mean_of(scores), mean_of(seconds));
    };
    const auto [score, seconds] = means(own, *other);
    const auto [other_score, other_seconds] = means(*other, own);
    if (std::isnan(score)) continue;
    own.regression ? result.error_ratios.push_back(score / other_score)
                   : result.accuracy_differences.push_back(score - other_score);
    const bool tied = std::abs(score - other_score) <= 1e-12 * score;
    ++(tied ? result.ties : (score > other_score) != own.regression ? result.wins : result.losses);
    logarithms.push_back(std::log(seconds / other_seconds));
  }
  result.time_ratio = std::exp(mean_of(logarithms));
  return result;
}

double Comparison::standard_error() const {
  return spread_of(accuracy_differences) /
         std::sqrt(static_cast<double>(accuracy_differences.size()));
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double spread_of(std::span<const double> values) {
  if (values.size() < 2) return std::nan("");
  const double mean = mean_of(values);
  double norm = 0;
  for (const double value : values) norm = std::hypot(norm, value - mean);
  return norm / std::sqrt(static_cast<double>(values.size() - 1));
}

}  // namespace shapejit::experiment
