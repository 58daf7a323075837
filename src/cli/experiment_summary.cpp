#include "cli/experiment_summary.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/summary.hpp"

namespace shapejit::cli {
namespace {

using experiment::DatasetTally;
using experiment::mean_of;
using experiment::spread_of;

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

std::vector<std::string> tally_line(const DatasetTally& tally) {
  const double score = mean_of(tally.scores);
  const double spread = spread_of(tally.scores);
  std::string missing = tally.missing.empty() ? "-" : ranges_text(tally.missing);
  if (!tally.other.empty()) {
    missing += fmt::format(" ({} made with other options or data)", ranges_text(tally.other));
  }
  const bool regression = tally.regression;
  return {
      tally.name,
      fmt::format("{}/{}", tally.scores.size(), tally.scores.size() + tally.missing.size()),
      regression ? fmt::format("RMSE {:.4g}", score) : figure_cell(score, 4),
      regression && !std::isnan(spread) ? fmt::format("{:.4g}", spread) : figure_cell(spread, 4),
      figure_cell(mean_of(tally.fit_seconds), 3),
      figure_cell(mean_of(tally.predict_seconds), 3),
      missing};
}

Json tally_json(const DatasetTally& tally) {
  const std::string score = tally.regression ? "rmse" : "accuracy";
  return Json({{"name", tally.name},
               {"finished", tally.scores.size()},
               {score, mean_of(tally.scores)},
               {score + "_deviation", spread_of(tally.scores)},
               {"fit_seconds", mean_of(tally.fit_seconds)},
               {"predict_seconds", mean_of(tally.predict_seconds)},
               {"missing", tally.missing},
               {"mismatched", tally.other}});
}

Summary describe_comparisons(const experiment::Tally& run,
                             const std::map<std::string, experiment::Tally>& others) {
  Summary summary{{{"Against", "Accuracy", "Standard error", "RMSE ratio", "Wins", "Ties", "Losses",
                    "Time ratio"}},
                  Json::array()};
  for (const auto& [name, other] : others) {
    const experiment::Comparison c = compare(run, other);
    const double difference = mean_of(c.accuracy_differences);
    summary.lines.push_back({name, (difference >= 0 ? "+" : "") + figure_cell(difference, 4),
                             figure_cell(c.standard_error(), 4),
                             figure_cell(mean_of(c.error_ratios), 3), std::to_string(c.wins),
                             std::to_string(c.ties), std::to_string(c.losses),
                             figure_cell(c.time_ratio, 2)});
    summary.json.push_back({{"against", name},
                            {"accuracy_difference", difference},
                            {"standard_error", c.standard_error()},
                            {"rmse_ratio", mean_of(c.error_ratios)},
                            {"wins", c.wins},
                            {"ties", c.ties},
                            {"losses", c.losses},
                            {"time_ratio", c.time_ratio}});
  }
  return summary;
}

}  // namespace

std::string format_tally(const experiment::Tally& all,
                         const std::map<std::string, experiment::Tally>& others, bool as_json) {
  Table table = {
      {"Data set", "Done", "Accuracy", "Deviation", "Fit (s)", "Predict (s)", "Missing"}};
  Json items = Json::array();
  std::vector<double> accuracies;
  std::size_t finished = 0;
  std::size_t missing = 0;
  for (const DatasetTally& tally : all.datasets) {
    table.push_back(tally_line(tally));
    items.push_back(tally_json(tally));
    if (!tally.regression && !tally.scores.empty()) accuracies.push_back(mean_of(tally.scores));
    finished += tally.scores.size();
    missing += tally.missing.size();
  }
  const Summary compared = describe_comparisons(all, others);
  if (as_json) {
    return json_text({{"options", all.options},
                      {"finished", finished},
                      {"missing", missing},
                      {"mean_accuracy", mean_of(accuracies)},
                      {"comparisons", compared.json},
                      {"datasets", items}});
  }
  const std::string unusual = experiment::unusual_options(all.options);
  Table totals = {{"Options", unusual.empty() ? "the defaults" : unusual},
                  {"Results", fmt::format("{} finished, {} missing", finished, missing)}};
  if (!accuracies.empty()) {
    totals.push_back({"Accuracy", fmt::format("{:.4f}, the mean of {}", mean_of(accuracies),
                                              counted(accuracies.size(), "data set"))});
  }
  return format_table(table) + "\n" + format_table(totals) +
         (others.empty() ? "" : "\n" + compared.text(false));
}

}  // namespace shapejit::cli
