#include "cli/experiment_summary.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/summary.hpp"

namespace shapejit::cli {
namespace {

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
  const double score = tally.scores.mean();
  const double spread = tally.scores.deviation();
  std::string missing = tally.missing.empty() ? "-" : ranges_text(tally.missing);
  if (!tally.other.empty()) {
    missing +=
        fmt::format(" ({} made with other options, data or releases)", ranges_text(tally.other));
  }
  const bool regression = tally.regression;
  return {tally.name,
          fmt::format("{}/{}", tally.scores.size(), tally.scores.size() + tally.missing.size()),
          regression ? fmt::format("RMSE {:.4g}", score) : figure_cell(score),
          regression && !std::isnan(spread) ? fmt::format("{:.4g}", spread) : figure_cell(spread),
          figure_cell(tally.fit_seconds.mean(), 3),
          figure_cell(tally.predict_seconds.mean(), 3),
          missing};
}

Json tally_json(const DatasetTally& tally) {
  const std::string score = tally.regression ? "rmse" : "accuracy";
  return Json({{"name", tally.name},
               {"finished", tally.scores.size()},
               {score, tally.scores.mean()},
               {score + "_deviation", tally.scores.deviation()},
               {"fit_seconds", tally.fit_seconds.mean()},
               {"predict_seconds", tally.predict_seconds.mean()},
               {"missing", tally.missing},
               {"mismatched", tally.other}});
}

Summary describe_comparisons(const Tally& run, const std::map<std::string, Tally>& others) {
  Summary summary{{{"Against", "Accuracy", "Standard error", "RMSE ratio", "Wins", "Ties", "Losses",
                    "Time ratio"}},
                  Json::array()};
  for (const auto& [name, other] : others) {
    const Comparison c = run.against(other);
    const double difference = c.accuracy_differences.mean();
    summary.lines.push_back({name, (difference >= 0 ? "+" : "") + figure_cell(difference),
                             figure_cell(c.accuracy_differences.standard_error()),
                             figure_cell(c.error_ratios.mean(), 3), std::to_string(c.wins),
                             std::to_string(c.ties), std::to_string(c.losses),
                             figure_cell(c.time_ratio, 2)});
    summary.json.push_back({{"against", name},
                            {"accuracy_difference", difference},
                            {"standard_error", c.accuracy_differences.standard_error()},
                            {"rmse_ratio", c.error_ratios.mean()},
                            {"wins", c.wins},
                            {"ties", c.ties},
                            {"losses", c.losses},
                            {"time_ratio", c.time_ratio}});
  }
  return summary;
}

}  // namespace

std::string format_tally(const Tally& all, const std::map<std::string, Tally>& others,
                         bool as_json) {
  Table table = {
      {"Data set", "Done", "Accuracy", "Deviation", "Fit (s)", "Predict (s)", "Missing"}};
  Json items = Json::array();
  Figures accuracies;
  std::size_t finished = 0;
  std::size_t missing = 0;
  for (const DatasetTally& tally : all.datasets) {
    table.push_back(tally_line(tally));
    items.push_back(tally_json(tally));
    if (!tally.regression && !tally.scores.empty()) accuracies.push_back(tally.scores.mean());
    finished += tally.scores.size();
    missing += tally.missing.size();
  }
  const Summary compared = describe_comparisons(all, others);
  if (as_json) {
    return json_text({{"version", all.version},
                      {"options", all.options},
                      {"finished", finished},
                      {"missing", missing},
                      {"mean_accuracy", accuracies.mean()},
                      {"comparisons", compared.json},
                      {"datasets", items}});
  }
  const std::string& unusual = all.unusual_options;
  Table totals = {{"Options", unusual.empty() ? "the defaults" : unusual},
                  {"Made by", "shapejit " + all.version},
                  {"Results", fmt::format("{} finished, {} missing", finished, missing)}};
  if (!accuracies.empty()) {
    totals.push_back({"Accuracy", fmt::format("{:.4f}, the mean of {}", accuracies.mean(),
                                              counted(accuracies.size(), "data set"))});
  }
  return format_table(table) + "\n" + format_table(totals) +
         (others.empty() ? "" : "\n" + format_table(compared.lines));
}

}  // namespace shapejit::cli
