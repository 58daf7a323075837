#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/fail.hpp"
#include "experiment/result_folder.hpp"
#include "shapejit/limits.hpp"

namespace shapejit {
namespace experiment {
namespace {

using ResultsById = std::map<std::uint32_t, StoredResult>;

DatasetTally tally_one(const std::string& name, const ResultsById& results, std::uint32_t resamples,
                       const Tally& run) {
  DatasetTally tally{name};
  const ResultOrigin* first = nullptr;
  for (std::uint32_t id = 0; id < resamples; ++id) {
    const auto found = results.find(id);
    if (found == results.end()) {
      tally.missing.push_back(id);
      continue;
    }
    const StoredResult& result = found->second;
    const bool is_own = result.origin.version == run.version;
    if (first == nullptr && is_own && unusual_options(result.origin.options) == run.unusual_options)
      first = &result.origin;
    if (first == nullptr || !is_own || !difference_of(result.origin, *first).empty()) {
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

/// Where `resamples` or `options` is unset, it is taken from the files: the greatest resample, and
/// the options that most of them have. So is the version.
Tally tally_results(const ResultFolder& folder, const std::vector<std::string>& datasets,
                    std::optional<std::uint32_t> resamples,
                    const std::optional<std::string>& options) {
  std::vector<ResultsById> results(datasets.size());
  std::map<std::array<std::string, 2>, std::size_t> uses{
      {{std::string(version()), options.value_or(options_line({}))}, 0}};
  std::uint32_t found = 1;
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    for (const std::uint32_t id : folder.resamples_of(datasets[i])) {
      if (id >= resamples.value_or(limits::max_resamples)) break;
      StoredResult result = read_result(folder.file_of(datasets[i], id));
      found = std::max(found, id + 1);
      if (!result.whole) continue;
      const ResultOrigin& origin = result.origin;
      if (!origin.data_digest.empty() &&
          (!options || unusual_options(origin.options) == unusual_options(*options)))
        ++uses[{origin.version, origin.options}];
      results[i].emplace(id, std::move(result));
    }
  }
  const auto usual = std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; });
  Tally tally{usual->first[0], usual->first[1], unusual_options(usual->first[1])};
  for (std::size_t i = 0; i < datasets.size(); ++i)
    tally.datasets.push_back(tally_one(datasets[i], results[i], resamples.value_or(found), tally));
  return tally;
}

}  // namespace
}  // namespace experiment

Tally Experiment::tally(bool own_options) const {
  return experiment::tally_results(
      experiment::folder_of(*this), experiment::datasets_of(*this), resamples,
      own_options ? std::optional(experiment::options_line(fit)) : std::nullopt);
}

Tally Experiment::tally_of(const std::string& other) const {
  const experiment::ResultFolder folder{results / other};
  if (folder.datasets().empty())
    reject("{}: there are no results in {}", option_named("compare"), folder.path.string());
  return experiment::tally_results(folder, experiment::datasets_of(*this), resamples, std::nullopt);
}

Comparison Tally::against(const Tally& baseline) const {
  Comparison result;
  Figures logarithms;
  for (const DatasetTally& own : datasets) {
    const auto other = std::ranges::find(baseline.datasets, own.name, &DatasetTally::name);
    if (other == baseline.datasets.end() || other->data_digest != own.data_digest) continue;
    // The mean score and the mean time. Times are stored in whole milliseconds.
    const auto means = [](const DatasetTally& one, const DatasetTally& partner) {
      Figures scores;
      Figures seconds;
      for (std::size_t i = 0; i < one.finished.size(); ++i) {
        if (!std::ranges::binary_search(partner.finished, one.finished[i])) continue;
        scores.push_back(one.scores[i]);
        seconds.push_back(std::max(one.fit_seconds[i] + one.predict_seconds[i], 5e-4));
      }
      return std::pair(scores.mean(), seconds.mean());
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
  result.time_ratio = std::exp(logarithms.mean());
  return result;
}

double Figures::mean() const {
  return std::accumulate(begin(), end(), 0.0) / static_cast<double>(size());
}

double Figures::deviation() const {
  if (size() < 2) return std::nan("");
  const double middle = mean();
  double norm = 0;
  for (const double value : *this) norm = std::hypot(norm, value - middle);
  return norm / std::sqrt(static_cast<double>(size() - 1));
}

double Figures::standard_error() const {
  return deviation() / std::sqrt(static_cast<double>(size()));
}

}  // namespace shapejit
