#include "cli/experiment_summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "cli/summary.hpp"
#include "io/result_file.hpp"
#include "shapejit/limits.hpp"

namespace shapejit::cli {
namespace {

using ResultsById = std::map<std::uint32_t, io::StoredResult>;

struct DatasetTally {
  bool regression = false;
  std::vector<double> scores;  ///< Accuracies, or root mean squared errors.
  std::vector<double> fit_seconds;
  std::vector<double> predict_seconds;
  std::vector<std::uint32_t> missing;
  std::vector<std::uint32_t> other;  ///< Those of the missing that have a file, of another run.
};

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// The sample's, so NaN for fewer than two values.
double spread_of(const std::vector<double>& values) {
  if (values.size() < 2) return std::nan("");
  const double mean = mean_of(values);
  double norm = 0;
  for (const double value : values) norm = std::hypot(norm, value - mean);
  return norm / std::sqrt(static_cast<double>(values.size() - 1));
}

std::string figure_cell(double value, int decimals) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}f}", value, decimals);
}

/// Such as "0-3,7".
std::string ranges_text(const std::vector<std::uint32_t>& ids) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ",", ids[first]);
    if (last > first) text += fmt::format("-{}", ids[last]);
  }
  return text;
}

DatasetTally tally_results(const ResultsById& results, std::uint32_t resamples,
                           const std::string& options) {
  DatasetTally tally;
  const io::ResultOrigin* first = nullptr;
  for (std::uint32_t id = 0; id < resamples; ++id) {
    const auto found = results.find(id);
    if (found == results.end()) {
      tally.missing.push_back(id);
      continue;
    }
    const io::StoredResult& result = found->second;
    if (first == nullptr && result.origin.options == options) first = &result.origin;
    if (first == nullptr || result.origin != *first) {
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

std::vector<std::string> tally_line(const std::string& name, const DatasetTally& tally) {
  const double score = mean_of(tally.scores);
  const double spread = spread_of(tally.scores);
  std::string missing = tally.missing.empty() ? "-" : ranges_text(tally.missing);
  if (!tally.other.empty()) {
    missing += fmt::format(" ({} made with other options or data)", ranges_text(tally.other));
  }
  const bool regression = tally.regression;
  return {
      name,
      fmt::format("{}/{}", tally.scores.size(), tally.scores.size() + tally.missing.size()),
      regression ? fmt::format("RMSE {:.4g}", score) : figure_cell(score, 4),
      regression && !std::isnan(spread) ? fmt::format("{:.4g}", spread) : figure_cell(spread, 4),
      figure_cell(mean_of(tally.fit_seconds), 3),
      figure_cell(mean_of(tally.predict_seconds), 3),
      missing};
}

Json tally_json(const std::string& name, const DatasetTally& tally) {
  const std::string score = tally.regression ? "rmse" : "accuracy";
  return Json::object({{"name", name},
                       {"finished", tally.scores.size()},
                       {score, mean_of(tally.scores)},
                       {score + "_deviation", spread_of(tally.scores)},
                       {"fit_seconds", mean_of(tally.fit_seconds)},
                       {"predict_seconds", mean_of(tally.predict_seconds)},
                       {"missing", Json::array_of(tally.missing)},
                       {"mismatched", Json::array_of(tally.other)}});
}

std::string format_tallies(const std::vector<std::string>& datasets,
                           const std::vector<DatasetTally>& tallies, const std::string& options,
                           bool as_json) {
  Table table = {
      {"Data set", "Done", "Accuracy", "Deviation", "Fit (s)", "Predict (s)", "Missing"}};
  Json items = Json::array();
  std::vector<double> accuracies;
  std::size_t finished = 0;
  std::size_t missing = 0;
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    const DatasetTally& tally = tallies[i];
    table.push_back(tally_line(datasets[i], tally));
    items.push(tally_json(datasets[i], tally));
    if (!tally.regression && !tally.scores.empty()) accuracies.push_back(mean_of(tally.scores));
    finished += tally.scores.size();
    missing += tally.missing.size();
  }
  if (as_json) {
    return Json::object({{"options", options},
                         {"finished", finished},
                         {"missing", missing},
                         {"mean_accuracy", mean_of(accuracies)},
                         {"datasets", items}})
        .dump();
  }
  const std::string unusual = options_unlike(options, options_line({}));
  Table totals = {{"Options", unusual.empty() ? "the defaults" : unusual},
                  {"Results", fmt::format("{} finished, {} missing", finished, missing)}};
  if (!accuracies.empty()) {
    totals.push_back({"Accuracy", fmt::format("{:.4f}, the mean of {}", mean_of(accuracies),
                                              counted(accuracies.size(), "data set"))});
  }
  return format_table(table) + "\n" + format_table(totals);
}

}  // namespace

std::string summarize_results(const ResultFolder& folder, const std::vector<std::string>& datasets,
                              std::optional<std::uint32_t> resamples,
                              std::optional<std::string> options, bool as_json) {
  std::vector<ResultsById> results(datasets.size());
  std::map<std::string, std::size_t> uses = {{options_line({}), 0}};
  std::uint32_t found = 1;
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    for (const std::uint32_t id : folder.resamples_of(datasets[i])) {
      if (id >= resamples.value_or(limits::max_resamples)) break;
      io::StoredResult result = io::read_result(folder.file_of(datasets[i], id));
      found = std::max(found, id + 1);
      if (!result.whole) continue;
      if (!result.origin.data_digest.empty()) ++uses[result.origin.options];
      results[i].emplace(id, std::move(result));
    }
  }
  if (!options) {
    options = std::ranges::max_element(uses, {}, [](const auto& use) { return use.second; })->first;
  }
  std::vector<DatasetTally> tallies;
  tallies.reserve(results.size());
  for (const ResultsById& own : results) {
    tallies.push_back(tally_results(own, resamples.value_or(found), *options));
  }
  return format_tallies(datasets, tallies, *options, as_json);
}

}  // namespace shapejit::cli
