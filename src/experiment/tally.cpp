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
    tally.regression = result.origin.regression;
    tally.scores.push_back(tally.regression ? std::sqrt(result.score) : result.score);
    tally.fit_seconds.push_back(result.fit_seconds);
    tally.predict_seconds.push_back(result.predict_seconds);
  }
  return tally;
}

}  // namespace

Tally tally_results(const ResultFolder& folder, const std::vector<std::string>& datasets,
                    std::optional<std::uint32_t> resamples, std::optional<std::string> options) {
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
